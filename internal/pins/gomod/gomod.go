// Package gomod reads the versions in a go.mod, with their positions, and checks
// that Kubernetes modules are in step.
//
// It judges only the lines that it needs, so a directive of a later Go is no error.
package gomod

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// Word is a version as it is written, and its place in the text.
type Word struct {
	Text        string
	Line, Start int
}

// Module is one requirement, or the line of go or toolchain.
type Module struct {
	Path     string
	Required Word
	Indirect bool
	// Replace is the directive that applies to the required version, if any.
	Replace *Replace
}

// Replace is a replace directive. From is empty for all versions, and To for a folder.
type Replace struct {
	From Word
	Path string
	To   Word
	Line int
}

// Built returns the version that a build uses. It is empty where a folder replaces the module.
func (m Module) Built() Word {
	if m.Replace != nil {
		return m.Replace.To
	}
	return m.Required
}

// Parse returns the modules of a go.mod in file order. Text is UTF-8 without a byte order mark.
func Parse(name string, text []byte) ([]Module, error) {
	file, err := modfile.ParseLax(name, text, nil)
	if err != nil {
		problem := &finding.Problem{File: name, Cause: err.Error(), Fix: "mend the file until `go mod tidy` accepts it"}
		if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 {
			problem.Line, problem.Cause = list[0].Pos.Line, "invalid go.mod: "+list[0].Err.Error()
		}
		return nil, problem
	}
	// ParseLax passes over replace and toolchain, but keeps their lines.
	p := parser{text: text, replaces: map[string][]*Replace{}}
	for _, statement := range file.Syntax.Stmt {
		switch s := statement.(type) {
		case *modfile.Line:
			p.line(s.Token[0], s.Token[1:], s)
		case *modfile.LineBlock:
			for _, line := range s.Line {
				p.line(s.Token[0], line.Token, line)
			}
		}
	}
	for i := range p.modules {
		m := &p.modules[i]
		for _, r := range p.replaces[m.Path] {
			if r.From.Text == m.Required.Text || r.From.Text == "" && (m.Replace == nil || m.Replace.From.Text == "") {
				m.Replace = r
			}
		}
	}
	return p.modules, nil
}

type parser struct {
	text     []byte
	modules  []Module
	replaces map[string][]*Replace
}

func (p *parser) line(verb string, args []string, line *modfile.Line) {
	last := p.lastWord(line.Start.Byte, line.End.Byte)
	switch arrow := slices.Index(args, "=>"); {
	case (verb == "go" || verb == "toolchain") && len(args) == 1:
		p.modules = append(p.modules, Module{Path: verb, Required: last})
	case verb == "require" && len(args) == 2:
		indirect := len(line.Suffix) > 0 && strings.HasPrefix(strings.TrimLeft(line.Suffix[0].Token, "/ \t"), "indirect")
		p.modules = append(p.modules, Module{Path: unquote(args[0]), Required: last, Indirect: indirect})
	case verb == "replace" && arrow > 0 && arrow+1 < len(args):
		r := &Replace{Path: unquote(args[arrow+1]), Line: line.Start.Line}
		if arrow == 2 {
			r.From = p.lastWord(line.Start.Byte, line.Start.Byte+bytes.Index(p.text[line.Start.Byte:], []byte("=>")))
		}
		if arrow+2 < len(args) {
			r.To = last
		}
		p.replaces[unquote(args[0])] = append(p.replaces[unquote(args[0])], r)
	}
}

// lastWord reads from the text, since the parser rewrites some tokens.
func (p *parser) lastWord(start, end int) Word {
	const around = " \t\r\"`"
	part := bytes.TrimRight(p.text[start:end], around)
	at := bytes.LastIndexAny(part, around) + 1
	return Word{Text: string(part[at:]), Line: textfile.Line(p.text, start), Start: start + at}
}

func unquote(token string) string { return strings.Trim(token, "\"`") }
