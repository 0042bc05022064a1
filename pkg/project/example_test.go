package project_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chartkit/chartkit/pkg/project"
)

// A release program bumps a subchart, and prints what a reviewer has to know.
func Example() {
	dir, err := os.MkdirTemp("", "release")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS("../../charts-fixtures")); err != nil {
		panic(err)
	}

	p, err := project.Open(filepath.Join(dir, "operator"), project.Options{Offline: true})
	if err != nil {
		panic(err)
	}
	result, err := p.Bump(context.Background(), project.BumpOptions{
		Requests: []project.Request{{Name: "jobqueue", Version: "~1.2"}},
	})
	if err != nil {
		panic(err)
	}
	for _, move := range result.Moves() {
		fmt.Println(move.Name, move.From, "to", move.To)
	}
	for _, f := range result.Findings() {
		if f.Check == "patch-extended" {
			fmt.Println(f.Subject, "now also changes", f.File)
		}
	}
	fmt.Println("ok:", result.OK())
	// Output:
	// jobqueue 1.0.0 to 1.2.0
	// cert-manager.patch now also changes chart/charts/jobqueue/templates/prometheus/monitor.yaml
	// ok: true
}
