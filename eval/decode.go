package eval

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// Decode reads what kubectl prints, as YAML or JSON: objects, Lists, several documents, or a watch stream.
// Whole numbers become int64, as in Flux; with float64 the observedGeneration gate would be skipped.
func Decode(r io.Reader) ([]map[string]any, error) {
	text, err := yamldoc.Read(r)
	if err != nil {
		return nil, err
	}
	var objects []map[string]any
	if !yaml.IsJSONBuffer(text) {
		// This pass finds the line of a fault, and stops aliases before the next one writes them out.
		if _, err := yamldoc.Parse(text); err != nil {
			return nil, err
		}
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	for number := 1; ; number++ {
		var (
			raw      runtime.RawExtension
			document any
		)
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil && len(raw.Raw) > 0 {
			err = json.Unmarshal(raw.Raw, &document)
		}
		if err == nil {
			objects, err = appendObjects(objects, document)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
	}
}

func appendObjects(objects []map[string]any, document any) ([]map[string]any, error) {
	fields, isMapping := document.(map[string]any)
	kind, _ := fields["kind"].(string)
	items, hasItems := fields["items"]
	watched, isEvent := fields["object"].(map[string]any)
	switch {
	case document == nil:
		return objects, nil
	case !isMapping:
		return nil, errors.New("not a Kubernetes object")
	case isEvent && kind == "" && fields["type"] != nil:
		return append(objects, watched), nil
	case !hasItems || !strings.HasSuffix(kind, "List"):
		return append(objects, fields), nil
	}
	list, _ := items.([]any)
	for _, item := range list {
		var err error
		if objects, err = appendObjects(objects, item); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
