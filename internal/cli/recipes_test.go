package cli_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestTheRenovateRecipeFindsVersions(t *testing.T) {
	var recipe struct {
		CustomManagers []struct{ MatchStrings []string }
		PackageRules   []struct{ MatchFileNames []string }
	}
	for _, block := range fenced.FindAllStringSubmatch(manual(t)["docs/ci.md"], -1) {
		if block[1] == "json" {
			must(t, json.Unmarshal([]byte(block[2]), &recipe))
		}
	}
	pattern := regexp.MustCompile(recipe.CustomManagers[0].MatchStrings[0])
	for _, written := range []string{`7.4.0`, `"7.4.0"`, `'7.4.0'`, `7.4.0 # a comment`} {
		match := pattern.FindStringSubmatch("# renovate: datasource=helm depName=cache\n    version: " + written)
		if match == nil || match[pattern.SubexpIndex("currentValue")] != "7.4.0" {
			t.Errorf("version: %s gives %q", written, match)
		}
	}
	for _, name := range []string{"chartkit.yaml", "deploy/helm/chartkit.yaml"} {
		if !doublestar.MatchUnvalidated(recipe.PackageRules[1].MatchFileNames[0], name) {
			t.Errorf("no rule runs chartkit after a change to %s", name)
		}
	}
}
