package check

import (
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/release"

	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/report/finding"
)

func releaseSizeCheck() Check {
	return Check{
		Name: finding.ReleaseSize, Default: finding.Error, Reads: Renders,
		Summary: "The release fits Helm's size limits",
		Help: "Helm stores a release in a Secret of at most 1 MiB. " +
			"List unneeded files in .helmignore, or move large ones into a subchart.",
		Run: eachChart((*subject).releaseSize),
	}
}

const (
	// secretLimit is the most that a Secret holds; from nearLimit on, the headroom is worth a warning.
	secretLimit = 1 << 20
	nearLimit   = secretLimit * 9 / 10
	// maxContributors is how many files a finding lists.
	maxContributors = 5
)

// releaseSize reports the files that Helm refuses to load, and the largest release.
func (s *subject) releaseSize() []finding.Finding {
	found := s.oversizeFiles()
	var worst *render.Result
	most, quick := nearLimit, newCompressor(gzip.BestSpeed)
	bulk := func(r *render.Result) (n int) {
		for _, o := range r.Objects {
			n += len(o.Text)
		}
		return n
	}
	// The bulkiest goes first: if it is over the limit, the others need not be measured.
	for _, r := range slices.SortedStableFunc(slices.Values(s.results), func(a, b *render.Result) int { return cmp.Compare(bulk(b), bulk(a)) }) {
		if most > secretLimit || r.Err != nil || isLibrary(r.Merged) || surelyFits(parts(r), quick) {
			continue
		}
		// Helm's own level is many times slower, and only gives a smaller size.
		encoded := encodeRelease(r)
		if secretSize(encoded, gzip.BestSpeed) <= most {
			continue
		}
		if size := secretSize(encoded, gzip.BestCompression); size > most {
			worst, most = r, size
		}
	}
	if worst != nil {
		found = append(found, s.tooLarge(worst, most, quick))
	}
	return found
}

func (s *subject) oversizeFiles() []finding.Finding {
	var found []finding.Finding
	total := 0
	for name, file := range s.source.Files {
		if total += len(file.Data); int64(len(file.Data)) > loader.MaxDecompressedFileSize {
			found = append(found, finding.Finding{
				File: path.Join(s.chart.Path, name), Fix: "split the file, or list it in .helmignore",
				Message: fmt.Sprintf("the file has %s bytes, and Helm loads none over %s", thousands(len(file.Data)), thousands(int(loader.MaxDecompressedFileSize))),
			})
		}
	}
	if int64(total) > loader.MaxDecompressedChartSize {
		found = append(found, finding.Finding{
			File: path.Join(s.chart.Path, "Chart.yaml"), Fix: "list the files that the chart does not need in .helmignore",
			Message: fmt.Sprintf("the chart has %s bytes, and Helm unpacks none over %s", thousands(total), thousands(int(loader.MaxDecompressedChartSize))),
		})
	}
	return found
}

// part is a piece of a release, and the file that it comes from.
type part struct {
	file, text string
}

// parts returns the bulk of a release: the top chart's own files, which JSON holds
// as base64, the values, and all that is rendered.
func parts(r *render.Result) []part {
	file := func(name string) string { return path.Join(r.Chart.Path, name) }
	all := []part{
		{file("Chart.yaml"), manifest.JSON([]any{r.Merged.Metadata, r.Merged.Lock})},
		{file("values.yaml"), manifest.JSON([]any{r.Merged.Values, r.Overrides})},
		{file("values.schema.json"), base64.StdEncoding.EncodeToString(r.Merged.Schema)},
		{file("templates/NOTES.txt"), r.Notes},
	}
	for _, f := range slices.Concat(r.Merged.Templates, r.Merged.Files) {
		all = append(all, part{file(f.Name), f.Name + base64.StdEncoding.EncodeToString(f.Data)})
	}
	for _, o := range r.Objects {
		if o.Static {
			continue
		}
		for _, section := range manifest.Sections(o.Text) {
			all = append(all, part{o.File, section})
		}
	}
	return all
}

// surelyFits spares most charts the slow compression that Helm uses. A part takes no
// more room than its text, nor than its text compressed quickly and alone; the
// largest are compressed until that sum fits, with a margin for escapes and headers.
func surelyFits(parts []part, quick *compressor) bool {
	const budget, header = nearLimit * 3 / 4 * 9 / 10, 32
	bound := 0
	for _, p := range parts {
		bound += len(p.text) + header
	}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(len(b.text), len(a.text)) })
	for i := 0; i < len(parts) && bound > budget; i++ {
		bound += quick.size(parts[i].text) - len(parts[i].text)
	}
	return bound <= budget
}

// secretSize compresses a release as Helm's Secret driver does.
func secretSize(encoded string, level int) int {
	return base64.StdEncoding.EncodedLen(newCompressor(level).size(encoded))
}

// encodeRelease returns the JSON that Helm would store.
func encodeRelease(r *render.Result) string {
	rel := &release.Release{Name: r.Release, Namespace: r.Namespace, Chart: r.Merged, Config: r.Overrides, Info: &release.Info{Notes: r.Notes}}
	var text strings.Builder
	byKind := func(a, b *render.Object) int { return cmp.Compare(a.Kind, b.Kind) }
	for _, o := range slices.SortedStableFunc(slices.Values(r.Objects), byKind) {
		source := path.Join(r.Merged.Name(), strings.TrimPrefix(o.File, r.Chart.Path+"/"), o.Member)
		if len(o.Hooks()) > 0 {
			rel.Hooks = append(rel.Hooks, &release.Hook{Name: o.Name, Kind: o.Kind, Path: source, Manifest: o.Text})
		} else if !o.Static {
			fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", source, o.Text)
		}
	}
	rel.Manifest = text.String()
	return manifest.JSON(rel)
}

// tooLarge shares the size out among the files by what each takes when compressed alone.
func (s *subject) tooLarge(r *render.Result, size int, quick *compressor) finding.Finding {
	weights, total := map[string]int{}, 0
	for _, p := range parts(r) {
		weights[p.file] += quick.size(p.text)
		total += quick.size(p.text)
	}
	files := slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
	var lines []string
	for _, file := range files[:min(len(files), maxContributors)] {
		lines = append(lines, fmt.Sprintf("%6s kB  %s", thousands(weights[file]*(size/1000)/total), file))
	}
	f := finding.Finding{
		File: path.Join(s.chart.Path, "Chart.yaml"), Subject: r.Merged.Name(), Detail: strings.Join(lines, "\n"),
		Fix: "list unneeded files in .helmignore, or move large ones into a subchart, whose sources the release leaves out",
	}
	room := thousands(max(size-secretLimit, 0)) + " over"
	if size <= secretLimit {
		room, f.Severity = "only "+thousands(secretLimit-size)+" under", finding.Warning
	}
	f.Message = fmt.Sprintf("the release Secret of profile %s takes about %s bytes, %s the limit of %s; the largest part is %s",
		r.Name(), thousands(size), room, thousands(secretLimit), files[0])
	return f
}

// compressor measures texts under gzip, each once.
type compressor struct {
	level   int
	known   map[string]int
	writer  *gzip.Writer
	written counter
}

func newCompressor(level int) *compressor { return &compressor{level: level, known: map[string]int{}} }

func (c *compressor) size(text string) int {
	if _, ok := c.known[text]; !ok {
		// The level is valid and a counter takes anything, so nothing here fails.
		if c.writer == nil {
			c.writer, _ = gzip.NewWriterLevel(nil, c.level)
		}
		c.written = 0
		c.writer.Reset(&c.written)
		_, _ = io.WriteString(c.writer, text)
		_ = c.writer.Close()
		c.known[text] = int(c.written)
	}
	return c.known[text]
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
