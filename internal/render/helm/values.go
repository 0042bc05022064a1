package helm

import (
	"fmt"
	"slices"

	"github.com/chartkit/chartkit/internal/render/manifest"
)

// Without returns a copy of values that lacks some keys. The maps that held them stay, since templates may need them.
func Without(values map[string]any, dropped [][]string) map[string]any {
	values = CopyValues(values)
	for _, keys := range dropped {
		holder, _ := manifest.Get(values, keys[:len(keys)-1]...).(map[string]any)
		delete(holder, keys[len(keys)-1])
	}
	return values
}

// CopyValues returns a deep copy in which every key is text. It is never nil.
func CopyValues(values map[string]any) map[string]any {
	twin := make(map[string]any, len(values))
	for key, value := range values {
		twin[key] = copyValue(value)
	}
	return twin
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return CopyValues(value)
	case map[any]any:
		twin := make(map[string]any, len(value))
		for key, item := range value {
			twin[fmt.Sprint(key)] = copyValue(item)
		}
		return twin
	case []any:
		twin := slices.Clone(value)
		for i, item := range value {
			twin[i] = copyValue(item)
		}
		return twin
	}
	return value
}
