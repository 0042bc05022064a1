package schema_test

import (
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/chartkit/chartkit/pkg/schema"
)

func Example() {
	chart := fstest.MapFS{
		"Chart.yaml":  {Data: []byte("apiVersion: v2\nname: shop\nversion: 1.0.0\n")},
		"values.yaml": {Data: []byte("replicas: 1 # @schema minimum: 1\nport: 80\ndebug: false\n")},
	}
	schemaJSON, _, err := schema.Generate(chart, ".", schema.Options{})
	if err != nil {
		log.Fatal(err)
	}
	validator, err := schema.Compile(schemaJSON)
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range validator.Validate(map[string]any{"replicas": 0, "port": "http", "debug": "loud"}) {
		fmt.Printf("%s: %s\n", strings.Join(v.Path, "."), v.Message)
	}
	// Output:
	// debug: got string, want null or boolean
	// replicas: minimum: got 0, want 1
}
