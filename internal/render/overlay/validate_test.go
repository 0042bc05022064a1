package overlay

import "testing"

func TestGitSpellingsAreRemote(t *testing.T) {
	for ref, want := range map[string]bool{
		"git@host.test:org/repo": true, "GitHub.com/org/repo": true, "ssh://host.test/a/b": true, "file:///a": true,
		"../base": false, "a.b/c.yaml": false, "patches/v1@2.yaml": false,
	} {
		if got := remote.MatchString(ref); got != want {
			t.Errorf("%s: remote is %v", ref, got)
		}
	}
}
