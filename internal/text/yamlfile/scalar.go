package yamlfile

import (
	"math"

	"go.yaml.in/yaml/v3"
)

// Scalar returns a scalar as Helm and Kubernetes read it, which is YAML 1.1: a bare yes or off is a boolean.
// In all else it is [Scalar12].
func Scalar(node *yaml.Node) any {
	if truth, ok := Bool(node); ok {
		return truth
	}
	return Scalar12(node)
}

// Bool reads a scalar that is a boolean in YAML 1.1.
func Bool(node *yaml.Node) (truth, ok bool) {
	if node.Style != 0 && node.Tag != "!!bool" {
		return false, false
	}
	switch node.Value {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	}
	return false, false
}

// Scalar12 returns a scalar as YAML 1.2 reads it: nil, a bool, an int, a uint64, a float64 or a
// string. What JSON has no form for, such as a date or .inf, stays text.
func Scalar12(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!bool", "!!int", "!!float":
		var value any
		if node.Decode(&value) != nil {
			break
		}
		if number, ok := value.(float64); !ok || !math.IsInf(number, 0) && !math.IsNaN(number) {
			return value
		}
	}
	return node.Value
}
