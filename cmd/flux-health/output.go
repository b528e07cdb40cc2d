package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fluxhealth/flux-health/internal/report"
)

// The formats.
const (
	formatText     = "text"
	formatJSON     = "json"
	formatMarkdown = "markdown"
	formatSARIF    = "sarif"
	formatGitHub   = "github"
	formatGitLab   = "gitlab"
	formatJUnit    = "junit"
)

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func terminal(w io.Writer) report.Terminal {
	t := report.Terminal{Out: w}
	if file, isFile := w.(*os.File); isFile && isTerminal(w) {
		t.Colour = os.Getenv("NO_COLOR") == ""
		t.Columns, _, _ = term.GetSize(int(file.Fd())) // 0 where it is not known
	}
	return t
}

// output is --format and --output.
type output struct {
	format *choice
	file   string
}

func addOutput(command *cobra.Command, formats ...string) *output {
	o := &output{format: addChoice(command, "format", "the output format", formats...)}
	command.Flags().StringVarP(&o.file, "output", "o", "", "write the format to `FILE`, and keep the text on the terminal; - is standard output")
	return o
}

func (o *output) toStdout() bool { return o.file == "" || o.file == "-" }

// write sends the chosen format to standard output or, with --output, to the file while the text goes to standard output.
func (o *output) write(stdout io.Writer, formats map[string]func(io.Writer) error) error {
	if o.toStdout() {
		return formats[o.format.value](stdout)
	}
	var content bytes.Buffer
	if err := formats[o.format.value](&content); err != nil {
		return err
	}
	if err := writeOutput(o.file, content.Bytes()); err != nil {
		return err
	}
	return formats[formatText](stdout)
}

func writeOutput(name string, content []byte) error {
	if err := os.WriteFile(name, content, 0o666); err != nil { //nolint:gosec // the umask decides, as for a shell's redirect
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}
