package walk

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// largeDocument is the size from which any document that leads to no check is cut down to its header.
const largeDocument = 256 << 10

type slimScan struct {
	marks   mark
	slimmed bool
}

// document is one document of a streamed file.
type document struct {
	// text is all of it, or only its end when it has overflowed.
	text     []byte
	overflow bool
	// header holds its apiVersion, kind, name and namespace.
	header []byte
	kind   string
	lines  int
	// marks are those of the text that has been dropped.
	marks mark

	inMetadata  bool
	childIndent int
}

var kindLine = regexp.MustCompile(`^kind: *["']?(\w+)`)

func (d *document) add(piece []byte, startsLine bool) {
	if len(d.text)+len(piece) > yamldoc.MaxBytes {
		const longestWord = 64
		d.marks, d.overflow = d.marks|marksOf(d.text), true
		d.text = d.text[:copy(d.text, d.text[len(d.text)-longestWord:])]
	}
	d.text = append(d.text, piece...)
	if !startsLine {
		return
	}
	d.lines++
	if piece[0] > ' ' && piece[0] != '#' {
		d.inMetadata, d.childIndent = bytes.Equal(bytes.TrimSpace(piece), []byte("metadata:")), 0
		kind := kindLine.FindSubmatch(piece)
		if kind != nil {
			d.kind = string(kind[1])
		}
		if kind != nil || bytes.HasPrefix(piece, []byte("apiVersion:")) || bytes.HasPrefix(piece, []byte("metadata:")) {
			d.keep(piece)
		}
	} else if d.inMetadata {
		key := bytes.TrimLeft(piece, " ")
		if d.childIndent == 0 && len(key) > 0 && key[0] > '#' {
			d.childIndent = len(piece) - len(key)
		}
		if len(piece)-len(key) == d.childIndent && (bytes.HasPrefix(key, []byte("name:")) || bytes.HasPrefix(key, []byte("namespace:"))) {
			d.keep(piece)
		}
	}
}

func (d *document) keep(line []byte) {
	if len(d.header) < smallFile {
		d.header = append(append(d.header, bytes.TrimRight(line, "\r\n")...), '\n')
	}
}

// eachDocument streams text, and holds one document at a time.
func eachDocument(text io.Reader, each func(*document)) error {
	reader := bufio.NewReaderSize(text, 64<<10)
	current, startsLine := &document{}, true
	for {
		piece, err := reader.ReadSlice('\n')
		if startsLine && current.lines > 0 && yamldoc.StartsDocument(piece) {
			each(current)
			*current = document{text: current.text[:0]}
		}
		if len(piece) > 0 {
			current.add(piece, startsLine)
		}
		if startsLine = err == nil; errors.Is(err, io.EOF) {
			each(current)
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// slim returns a large file with its CRDs and other bulk cut down to their headers.
// A document that can lead to a check keeps its line numbers.
func slim(text io.Reader) ([]byte, slimScan, error) {
	var (
		out      []byte
		scan     slimScan
		owed     int
		tooLarge bool
	)
	err := eachDocument(text, func(d *document) {
		marks := markCRD
		if d.kind != "CustomResourceDefinition" {
			marks = d.marks | marksOf(d.text)
		}
		scan.marks |= marks
		isBulk := (d.overflow || len(d.text) > largeDocument) && !marks.has(markLead) &&
			bytes.Contains(d.header, []byte("name:")) && d.kind != "" && !strings.HasSuffix(d.kind, "List")
		switch {
		case tooLarge:
		case marks == markCRD && d.kind == "CustomResourceDefinition" || isBulk:
			out, scan.slimmed = append(append(out, "---\n"...), d.header...), true
			owed += d.lines - 1 - bytes.Count(d.header, []byte("\n"))
		case marks.has(markLead | markComment):
			out, owed = append(append(out, bytes.Repeat([]byte("\n"), min(max(owed, 0), yamldoc.MaxBytes))...), d.text...), 0
			tooLarge = d.overflow
		default:
			out, tooLarge = append(out, d.text...), d.overflow
		}
		tooLarge = tooLarge || len(out) > yamldoc.MaxBytes
	})
	if err == nil && tooLarge {
		return nil, scan, yamldoc.ErrTooLarge
	}
	return out, scan, err
}
