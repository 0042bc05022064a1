package versions

import (
	"cmp"
	"strings"
	"testing"
)

func TestOrder(t *testing.T) {
	// Each line comes before the next. The spellings on one line are equal.
	lines := strings.Split(`latest 4f2a9c1 ^1.2
		0.9.0
		v0.15.1-0.20250101000000-0123456789ab
		0.15.1
		1.0.0-2
		1.0.0-10
		1.0.0-alpha
		1.0.0-alpha.1
		1.0.0-alpha.beta
		1.0.0-rc9
		1.0.0-rc10
		1 1.0 v1.0.0 1.0.0+build.5
		1.0.0.1
		1.9.x
		1.24.9 go1.24.9
		1.25beta2
		1.25rc1 go1.25rc1 1.25.0-rc.1
		1.25rc2
		1.25 1.25.0
		22.04 22.4
		22.10
		24.04
		99999999999999999999.1
		100000000000000000000.0`, "\n")
	for i := range lines {
		for j := range lines {
			for a := range strings.FieldsSeq(lines[i]) {
				for b := range strings.FieldsSeq(lines[j]) {
					if got := Parse(a).Compare(Parse(b)); got != cmp.Compare(i, j) {
						t.Errorf("Compare(%s, %s) = %d", a, b, got)
					}
					if got := Older(a, b); got != (0 < i && i < j) {
						t.Errorf("Older(%s, %s) = %t", a, b, got)
					}
				}
			}
		}
	}
}

func TestSuffixes(t *testing.T) {
	for _, c := range []struct {
		text                 string
		prerelease, unstable bool
		release              string
	}{
		{"v1.2.3+k3s1", false, false, "1.2.3+k3s1"},
		{"1.2.3-alpine", true, false, "1.2.3-alpine"},
		{"1.25rc1", true, true, "1.25rc1"},
		{"v0.15.1-0.20250101000000-0123456789ab", true, true, "0.15.0"},
	} {
		v := Parse(c.text)
		if v.IsPrerelease() != c.prerelease || v.IsUnstable() != c.unstable || v.Release().Text != c.release {
			t.Errorf("%s: pre-release %t, unstable %t, release %s", v, v.IsPrerelease(), v.IsUnstable(), v.Release())
		}
	}
}

func TestRanges(t *testing.T) {
	for _, c := range []struct {
		text, version string
		want          bool
	}{
		{"1.2", "1.2.5", true},
		{AsRange("1.2"), "1.2.5", true},
		{AsRange("v1"), "1.3.0", true},
		{AsRange("1.2.0"), "1.2.5", false},
		{"^1.2", "1.3.0-rc.1", false},
		{">=1.25.0-0", "v1.30.2-gke.1", true},
		{">=22.04", "24.04", true},
		{"newest", "1.0.0", false},
	} {
		if got := InRange(c.text, c.version); got != c.want {
			t.Errorf("InRange(%s, %s) = %t", c.text, c.version, got)
		}
	}
	if IsExact(AsRange("1.2")) || !IsExact(AsRange("1.2.0")) {
		t.Error("only a short version is a range")
	}
}
