package compare

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Hidden stands for a value of a Secret. Two are equal if their values are, and none can be printed.
type Hidden struct{ digest [sha256.Size]byte }

func (Hidden) String() string { return "(hidden)" }

// MarshalText keeps the value out of JSON.
func (h Hidden) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// SecretData returns the decoded values of a Secret by key, or nil for another object.
// As in the API server, stringData overrides data.
func SecretData(o *manifest.Object) map[string]string {
	if o.APIVersion != "v1" || o.Kind != "Secret" {
		return nil
	}
	values := manifest.TextMap(o.Data, "data")
	for key, value := range values {
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
			values[key] = string(decoded)
		}
	}
	maps.Copy(values, manifest.TextMap(o.Data, "stringData"))
	return values
}

// storedData returns an object's fields for comparing. A Secret has all its values in data, hidden.
func storedData(o *manifest.Object) map[string]any {
	values := SecretData(o)
	if values == nil {
		return o.Data
	}
	hidden := make(map[string]any, len(values))
	for key, value := range values {
		hidden[key] = Hidden{sha256.Sum256([]byte(value))}
	}
	data := maps.Clone(o.Data)
	data["data"] = hidden
	delete(data, "stringData")
	return data
}
