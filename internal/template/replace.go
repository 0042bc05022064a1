package template

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// ReplaceFunctions returns text with other expressions in place of some functions, which with holds by name.
// Text outside actions, comments, strings, fields and variables stay as they are.
func ReplaceFunctions(text string, with map[string]string) string {
	var out strings.Builder
	done := 0
	for a := range actions(text) {
		for rest := text[a.Start:a.End]; rest != "" && !a.Comment; {
			var token string
			token, rest = nextToken(rest)
			name, _, _ := strings.Cut(token, ".")
			if replacement, ok := with[name]; ok {
				at := a.End - len(rest) - len(token)
				out.WriteString(text[done:at] + replacement)
				done = at + len(name)
			}
		}
	}
	return out.String() + text[done:]
}

// WrapFirstArgument returns text in which the first argument of each call of a function goes through wrapper first.
func WrapFirstArgument(text, function, wrapper string) string {
	if !strings.Contains(text, function) {
		return text
	}
	var out strings.Builder
	done := 0
	for a := range actions(text) {
		for rest := text[a.Start:a.End]; rest != "" && !a.Comment; {
			var token string
			if token, rest = nextToken(rest); token != function {
				continue
			}
			if argument, after := cutOperand(rest); argument != "" {
				out.WriteString(text[done : a.End-len(rest)])
				out.WriteString(" (" + wrapper + wrapInOperand(argument, function, wrapper) + ")")
				done, rest = a.End-len(after), after
			}
		}
	}
	return out.String() + text[done:]
}

// TryFirst returns text in which a call such as `function .a $b` is made only if `shortcut .a $b` gives nothing.
// It leaves the calls that have other arguments than two fields or variables, since those may have effects.
func TryFirst(text, function, shortcut string) string {
	if !strings.Contains(text, function) {
		return text
	}
	isPlace := func(token string) bool { return strings.HasPrefix(token, ".") || strings.HasPrefix(token, "$") }
	var out strings.Builder
	done := 0
	for a := range actions(text) {
		for previous, rest := "", text[a.Start:a.End]; rest != "" && !a.Comment; {
			var token string
			token, rest = nextToken(rest)
			if token == function && slices.Contains([]string{"{", "-", "(", ":=", "=", "if", "with"}, previous) {
				first, after := nextToken(rest)
				second, after := nextToken(after)
				end, _ := nextToken(after)
				if isPlace(first) && isPlace(second) && slices.Contains([]string{"|", ")", "-", "}"}, end) {
					from, to := a.End-len(rest)-len(token), a.End-len(after)
					fmt.Fprintf(&out, "%sor (%s %s %s) (%s)", text[done:from], shortcut, first, second, text[from:to])
					done, rest = to, after
				}
			}
			previous = token
		}
	}
	return out.String() + text[done:]
}

func wrapInOperand(operand, function, wrapper string) string {
	const open, end = "{{", "}}"
	wrapped := WrapFirstArgument(open+operand+end, function, wrapper)
	return wrapped[len(open) : len(wrapped)-len(end)]
}

// cutOperand splits off a word, a string, or an expression in parentheses with the fields after it.
// The operand keeps the space before it, and is empty where text starts with none.
func cutOperand(text string) (operand, rest string) {
	depth := 0
	for rest = text; ; {
		var token string
		switch token, rest = nextToken(rest); token {
		case "(":
			depth++
		case ")":
			depth--
		case "", "}":
			return "", text
		}
		if depth < 0 || depth == 0 && (token == "|" || token == "-") {
			return "", text
		}
		if depth == 0 && !strings.HasPrefix(rest, ".") {
			return text[:len(text)-len(rest)], rest
		}
	}
}

// actions yields the actions of text without their lines and blocks, which [Scan] takes most of its time for.
func actions(text string) iter.Seq[Action] {
	return func(yield func(Action) bool) {
		for at := 0; ; {
			skip := strings.Index(text[at:], "{{")
			if skip < 0 {
				return
			}
			a := lex(text, at+skip)
			if at = a.End; !yield(a) {
				return
			}
		}
	}
}
