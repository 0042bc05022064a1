package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chartkit/chartkit/internal/text/yamlfile"
	"github.com/chartkit/chartkit/pkg/tree"
)

func packed(files tree.Tree) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range files.Paths() {
		_ = archive.WriteHeader(&tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(files[name].Data))})
		_, _ = archive.Write(files[name].Data)
	}
	archive.Close()
	zipped.Close()
	return out.Bytes()
}

func readChart(ts *testscript.TestScript, dir string) (name, version string, archive []byte) {
	files, err := tree.Read(os.DirFS(ts.MkAbs(dir)), ".")
	ts.Check(err)
	meta, err := yamlfile.Parse("Chart.yaml", files["Chart.yaml"].Data)
	ts.Check(err)
	return yamlfile.Text(meta, "name"), yamlfile.Text(meta, "version"), packed(files)
}

// pack TO CHART… writes NAME-VERSION.tgz into the folder TO.
func pack(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o755))
	for _, dir := range args[1:] {
		name, version, archive := readChart(ts, dir)
		ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[0]), name+"-"+version+".tgz"), archive, 0o644))
	}
}

// index TO CHART… packs charts of one name into a Helm repository.
func index(ts *testscript.TestScript, _ bool, args []string) {
	pack(ts, false, args)
	text := ""
	for _, dir := range args[1:] {
		name, version, archive := readChart(ts, dir)
		if text == "" {
			text = "apiVersion: v1\nentries:\n  " + name + ":\n"
		}
		text += fmt.Sprintf("  - name: %s\n    version: %s\n    digest: %x\n    urls:\n    - %[1]s-%[2]s.tgz\n", name, version, sha256.Sum256(archive))
	}
	ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[0]), "index.yaml"), []byte(text), 0o644))
}

// serve DIR serves a folder at $URL.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}

// push CHART… starts a registry at $REGISTRY, with the charts below /charts.
func push(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", strings.TrimPrefix(server.URL, "http://"))
	send := func(method, path, mediaType string, body []byte) {
		request, err := http.NewRequest(method, server.URL+"/v2/charts/"+path, bytes.NewReader(body))
		ts.Check(err)
		request.Header.Set("Content-Type", mediaType)
		response, err := server.Client().Do(request)
		ts.Check(err)
		if response.Body.Close(); response.StatusCode != http.StatusCreated {
			ts.Fatalf("%s %s: %s", method, path, response.Status)
		}
	}
	for _, dir := range args {
		name, version, archive := readChart(ts, dir)
		blob := func(mediaType string, data []byte) map[string]any {
			digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
			send(http.MethodPost, name+"/blobs/uploads/?digest="+digest, "application/octet-stream", data)
			return map[string]any{"mediaType": mediaType, "digest": digest, "size": len(data)}
		}
		manifest, err := json.Marshal(map[string]any{
			"schemaVersion": 2,
			"config":        blob("application/vnd.cncf.helm.config.v1+json", []byte("{}")),
			"layers":        []any{blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)},
		})
		ts.Check(err)
		send(http.MethodPut, name+"/manifests/"+version, "application/vnd.oci.image.manifest.v1+json", manifest)
	}
}

// gitrepo DIR CHART… commits each chart in turn as DIR/chart, tagged vVERSION.
func gitRepo(ts *testscript.TestScript, _ bool, args []string) {
	repo, err := git.PlainInit(ts.MkAbs(args[0]), false)
	ts.Check(err)
	work, err := repo.Worktree()
	ts.Check(err)
	for _, dir := range args[1:] {
		_, version, _ := readChart(ts, dir)
		chart := filepath.Join(ts.MkAbs(args[0]), "chart")
		ts.Check(os.RemoveAll(chart))
		ts.Check(os.CopyFS(chart, os.DirFS(ts.MkAbs(dir))))
		ts.Check(work.AddWithOptions(&git.AddOptions{All: true}))
		commit, err := work.Commit(version, &git.CommitOptions{Author: &object.Signature{Name: "test", When: time.Unix(0, 0)}})
		ts.Check(err)
		_, err = repo.CreateTag("v"+version, commit, nil)
		ts.Check(err)
	}
}
