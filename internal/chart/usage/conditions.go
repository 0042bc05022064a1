package usage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chartkit/chartkit/internal/template"
	"github.com/chartkit/chartkit/internal/template/trace"
)

// waysTo returns the values that make an expression of the chart true, or false.
func (c *Chart) waysTo(e template.Expr, want bool) ways {
	if keys, ok := c.keysOf(e); ok {
		return only(Requirement{Keys: keys, On: want})
	}
	switch e.Kind {
	case template.String:
		return waysIf(want == (e.Name != ""))
	case template.Constant:
		return waysIf(want != slices.Contains([]string{"false", "nil", "0"}, e.Name))
	case template.Missing:
		return waysIf(!want)
	case template.Dot:
		asksForAPI := slices.Equal(e.Fields, []string{"Capabilities", "APIVersions", "Has"}) && len(e.Args) == 1
		if asksForAPI && want && e.Args[0].Kind == template.String {
			return only(Requirement{API: e.Args[0].Name})
		}
	case template.Call:
		if len(e.Args) > 0 {
			return c.waysToCall(e.Name, e.Args, want)
		}
	}
	return anyValues()
}

// defaultsFirst puts a way first that asks a key for the very value that it has by default. Where a helper compares
// a component's name with several, the others would rename the component.
func (c *Chart) defaultsFirst(all ways) ways {
	top := c
	for top.Parent != nil {
		top = top.Parent
	}
	isDefault := func(q Requirement) bool {
		return q.Equals != nil && fmt.Sprint(top.Default(q.Keys)) == fmt.Sprint(q.Equals)
	}
	at := slices.IndexFunc(all, func(way []Requirement) bool { return slices.ContainsFunc(way, isDefault) })
	if at <= 0 {
		return all
	}
	return slices.Concat(all[at:at+1], all[:at], all[at+1:])
}

func (c *Chart) waysToCall(function string, args []template.Expr, want bool) ways {
	solve := func(e template.Expr) ways { return c.waysTo(e, want) }
	switch function {
	case "not", "empty":
		return c.waysTo(args[0], !want)
	case "and", "all":
		return combine(args, solve, want)
	case "or", "any", "coalesce", "print":
		return combine(args, solve, !want)
	case "default":
		return combine([]template.Expr{args[len(args)-1], args[0]}, solve, !want)
	case trace.OneOf:
		return combine(args, solve, false)
	case "required", "len", "trim":
		return solve(args[len(args)-1])
	case "ternary":
		return c.waysThroughTernary(args, solve)
	case "eq", "ne":
		return c.waysToCompare(args, want == (function == "eq"))
	case "gt", "ge", "lt", "le":
		return c.waysToOrder(function, args, want)
	case "hasKey":
		if keys, ok := c.keysOf(args[0]); ok && want && args[len(args)-1].Kind == template.String {
			return only(Requirement{Keys: append(slices.Clip(keys), args[len(args)-1].Name), On: true})
		}
	}
	return anyValues()
}

// combine returns the ways to solve all the arguments, or else any of them. Of those, the ways that are known
// come first.
func combine(args []template.Expr, solve func(template.Expr) ways, all bool) ways {
	found := waysIf(all)
	for _, arg := range args {
		if all {
			found = found.and(solve(arg))
		} else {
			found = append(found, solve(arg)...)
		}
	}
	isUnknown := func(way []Requirement) bool { return len(way) == 0 }
	if slices.ContainsFunc(found, isUnknown) {
		return append(slices.DeleteFunc(found, isUnknown), nil)
	}
	return found
}

func (c *Chart) waysThroughTernary(args []template.Expr, solve func(template.Expr) ways) ways {
	if len(args) != 3 {
		return anyValues()
	}
	return append(c.waysTo(args[2], true).and(solve(args[0])), c.waysTo(args[2], false).and(solve(args[1]))...)
}

func isLiteral(e template.Expr) bool { return e.Kind == template.String || e.Kind == template.Constant }

func (c *Chart) waysToCompare(args []template.Expr, equal bool) ways {
	if len(args) < 2 {
		return anyValues()
	}
	subject, literal := args[0], args[1]
	if isLiteral(subject) {
		subject, literal = literal, subject
	}
	if !isLiteral(literal) {
		return anyValues()
	}
	return c.waysToEqual(subject, literal, equal)
}

func (c *Chart) waysToEqual(subject, literal template.Expr, equal bool) ways {
	subject = unconverted(subject)
	keys, isValue := c.keysOf(subject)
	number, notNumber := strconv.Atoi(literal.Name)
	switch {
	case isLiteral(subject):
		return waysIf(equal == (subject.Name == literal.Name))
	case subject.Kind == template.Call && subject.Name == "ternary":
		return c.waysThroughTernary(subject.Args, func(e template.Expr) ways { return c.waysToEqual(e, literal, equal) })
	case literal.Name == "":
		return c.waysTo(subject, !equal)
	case literal.Name == "true" || literal.Name == "false":
		return c.waysTo(subject, equal == (literal.Name == "true"))
	case !isValue || !equal:
		return anyValues()
	case literal.Kind == template.String:
		return only(Requirement{Keys: keys, On: true, Equals: literal.Name})
	case notNumber == nil:
		return only(Requirement{Keys: keys, On: true, Equals: number})
	}
	return anyValues()
}

// waysToOrder meets a comparison of a key with a whole number, by that number or the one beside it.
func (c *Chart) waysToOrder(operator string, args []template.Expr, want bool) ways {
	subject := unconverted(args[0])
	wantsMore := strings.HasPrefix(operator, "g") == want
	if subject.Name == "len" {
		return c.waysTo(subject, wantsMore)
	}
	keys, isValue := c.keysOf(subject)
	limit, notNumber := strconv.ParseFloat(args[len(args)-1].Name, 64)
	if !isValue || notNumber != nil {
		return anyValues()
	}
	number := int(limit)
	switch isStrict := strings.HasSuffix(operator, "t") == want; {
	case isStrict && wantsMore:
		number++
	case isStrict:
		number--
	}
	return only(Requirement{Keys: keys, On: true, Equals: number})
}

// unconverted returns the value that an expression only converts, or gives a default.
func unconverted(e template.Expr) template.Expr {
	conversions := []string{"toString", "lower", "upper", "trim", "default", "required", "int", "int64", "float64"}
	for e.Kind == template.Call && len(e.Args) > 0 {
		if isPrinted := e.Name == "print" && len(e.Args) == 1; !isPrinted && !slices.Contains(conversions, e.Name) {
			break
		}
		e = e.Args[len(e.Args)-1]
	}
	return e
}

// keysOf returns the one key that an expression is.
func (c *Chart) keysOf(e template.Expr) ([]string, bool) {
	keys, _ := e.Values()
	if len(keys) == 0 || slices.Contains(keys, template.AnyItem) {
		return nil, false
	}
	return c.fromTop(keys), true
}
