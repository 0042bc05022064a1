package project_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chartkit/chartkit/pkg/project"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(t *testing.T) (*project.Project, string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../charts-fixtures")); err != nil {
		t.Fatal(err)
	}
	dir = filepath.Join(dir, "operator")
	return must(project.Open(dir, project.Options{Offline: true})), dir
}

func TestOpenNeedsAConfig(t *testing.T) {
	if _, err := project.Open(t.TempDir(), project.Options{}); err == nil || !strings.Contains(err.Error(), "no chartkit.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestVerifyFindsWhatGenerateAndRevendorRestore(t *testing.T) {
	p, dir := fixture(t)
	for _, name := range []string{"chart/values.schema.json", "chart/charts"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	broken := must(p.Verify(t.Context(), project.VerifyOptions{Only: []string{"schema"}}))
	if found := broken.Findings(); broken.OK() || found[0].Severity != project.Error || found[0].File != "chart/values.schema.json" {
		t.Errorf("verify found %+v", found)
	}
	if changed := must(p.Generate(t.Context(), project.GenerateOptions{})).Changed(); !slices.Contains(changed, "chart/values.schema.json") {
		t.Errorf("generate changed %q", changed)
	}
	must(p.Revendor(t.Context(), project.RevendorOptions{DryRun: true}))
	if must(p.Verify(t.Context(), project.VerifyOptions{})).OK() {
		t.Error("a dry run restored the tree")
	}
	must(p.Revendor(t.Context(), project.RevendorOptions{}))
	if result := must(p.Verify(t.Context(), project.VerifyOptions{Charts: []string{"chart"}})); !result.OK() {
		t.Errorf("verify found %+v", result.Findings())
	}
}

func TestAConflictIsAResult(t *testing.T) {
	p, _ := fixture(t)
	result := must(p.Bump(t.Context(), project.BumpOptions{All: project.Minor}))
	var markdown strings.Builder
	if err := result.WriteMarkdown(&markdown); err != nil {
		t.Fatal(err)
	}
	if result.OK() || !result.Conflicted() || len(result.Changed()) > 0 || !strings.Contains(markdown.String(), "image.patch") {
		t.Errorf("the result is:\n%s", &markdown)
	}
}

func TestBadOptionsAndCancellingAreErrors(t *testing.T) {
	p, _ := fixture(t)
	request := []project.Request{{Name: "jobqueue", Version: "1.1.0"}}
	for want, opts := range map[string]project.BumpOptions{
		"name the entries": {},
		"not both":         {All: project.Patch, Requests: request},
		`not by "major"`:   {All: "major"},
		`not "theirs"`:     {Requests: request, Prefer: "theirs"},
		"named twice":      {Requests: slices.Repeat(request, 2)},
	} {
		if _, err := p.Bump(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Bump(ctx, project.BumpOptions{Requests: request}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
