package template_test

import (
	"cmp"
	"testing"

	"github.com/chartkit/chartkit/internal/template"
)

func TestReplaceFunctions(t *testing.T) {
	const kept = `now {{/* now */}}{{ "now" }}{{ .now }}{{ $now.now }}{{ known }}`
	got := template.ReplaceFunctions(kept+"{{ date now.UTC|f (now) }}", map[string]string{"now": "(then)"})
	if want := kept + "{{ date (then).UTC|f ((then)) }}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWrapFirstArgument(t *testing.T) {
	for text, want := range map[string]string{
		`{{ tpl .Values.a . }}`:                                `{{ tpl (w .Values.a) . }}`,
		`{{- . | tpl "a ) b" -}}`:                              `{{- . | tpl (w "a ) b") -}}`,
		"{{ tpl\n(get (f .) `k`).text $ }}":                    "{{ tpl (w\n(get (f .) `k`).text) $ }}",
		`{{ tpl (tpl $x .) . }}`:                               `{{ tpl (w (tpl (w $x) .)) . }}`,
		`tpl {{ .tpl 1 }}{{ "tpl a" }}{{/* tpl a */}}`:         "",
		`{{ tpl }}{{ tpl -}}{{ (tpl) }}{{ tpl | f }}{{ tpl (a`: "",
	} {
		if got := template.WrapFirstArgument(text, "tpl", "w"); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestTryFirst(t *testing.T) {
	for text, want := range map[string]string{
		`{{ tpl .Values.a . }}`:                  `{{ or (s .Values.a .) (tpl .Values.a .) }}`,
		"{{- $a := tpl $b\n$ | quote -}}":        "{{- $a := or (s $b $) (tpl $b\n$) | quote -}}",
		`{{ if eq (tpl . $) "a" }}`:              `{{ if eq (or (s . $) (tpl . $)) "a" }}`,
		`{{ tpl (toYaml .) $ }}{{ tpl . (f) }}`:  "",
		`{{ . | tpl .a }}{{ .a | tpl .b .c }}`:   "",
		`tpl . . {{ "tpl . ." }}{{ tpl . . 1 }}`: "",
	} {
		if got := template.TryFirst(text, "tpl", "s"); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}
