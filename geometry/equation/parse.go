package equation

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SyntaxError says what is wrong with an equation, and where.
type SyntaxError struct {
	Equation string
	// Offset is the byte at which the trouble starts.
	Offset  int
	Problem string
}

// Error quotes the equation around the place, which it marks with ▸.
func (e *SyntaxError) Error() string {
	const shown = 30
	before, after := []rune(e.Equation[:e.Offset]), []rune(e.Equation[e.Offset:])
	excerpt := string(before[max(0, len(before)-shown):]) + "▸" + string(after[:min(len(after), shown)])
	return fmt.Sprintf("at character %d of the equation, %q: %s", len(before)+1, excerpt, e.Problem)
}

// tokenPattern matches a number, a name, a two-character operator or any one character.
var tokenPattern = regexp.MustCompile(`^(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\pL[\pL\d_]*|\*\*|==|.)`)

// synonyms are other ways in which operators are written.
var synonyms = map[string]string{"**": "^", "==": "=", "−": "-", "·": "*", "×": "*"}

// parser reads equations by recursive descent:
//
//	equation = sum ["=" sum]
//	sum      = term {("+" | "-") term}
//	term     = factor {["*" | "/"] factor}
//	factor   = ("+" | "-") factor | atom ["^" factor]
//	atom     = number | name | name "(" sum ["," sum] ")" | "(" sum ")"
//
// After the first error every token is the empty one that ends the text, so the descent unwinds by itself.
type parser struct {
	*tape
	text       string
	token      string
	start, end int
	depth      int
	err        error
	// variables is the highest variable met in any equation, and numbered says which names they use.
	variables int
	numbered  bool
}

func (p *parser) equation(text string) (ref, error) {
	p.text, p.end = text, 0
	p.advance()
	value := p.sum()
	if p.accept("=") {
		value = p.subtract(value, p.sum())
	}
	if p.token != "" {
		p.fail(p.start, "%q does not belong here; expected an operator or the end", p.token)
	}
	if p.isConstant(value) {
		p.fail(0, "it does not depend on any variable; use x, y, z, w or x1, x2, …")
	}
	return value, p.err
}

func (p *parser) fail(offset int, format string, args ...any) ref {
	if p.err == nil {
		p.err = &SyntaxError{p.text, offset, fmt.Sprintf(format, args...)}
	}
	p.token, p.end = "", len(p.text)
	return zero
}

func (p *parser) advance() {
	rest := strings.TrimLeftFunc(p.text[p.end:], unicode.IsSpace)
	written := tokenPattern.FindString(rest)
	p.start = len(p.text) - len(rest)
	p.token, p.end = strings.ToLower(written), p.start+len(written)
	if usual, ok := synonyms[written]; ok {
		p.token = usual
	}
}

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.advance()
	return true
}

func (p *parser) atName() bool {
	initial, _ := utf8.DecodeRuneInString(p.token)
	return unicode.IsLetter(initial)
}

// finite refuses a part, starting at the offset, that has come to a constant such as 1/0.
func (p *parser) finite(offset int, value ref) ref {
	if v := p.nodes[value].value; math.IsNaN(v) || math.IsInf(v, 0) {
		return p.fail(offset, "this part is not a finite number")
	}
	return value
}

func (p *parser) sum() ref {
	start := p.start
	value := p.term()
	for {
		switch {
		case p.accept("+"):
			value = p.add(value, p.term())
		case p.accept("-"):
			value = p.subtract(value, p.term())
		default:
			return p.finite(start, value)
		}
	}
}

func (p *parser) term() ref {
	start := p.start
	value := p.factor()
	for {
		switch {
		case p.accept("/"):
			at := p.start
			divisor := p.factor()
			if divisor == zero {
				return p.fail(at, "this divides by zero")
			}
			if p.atName() || p.token == "(" {
				return p.fail(p.start, "it is unclear whether this multiplies or divides; add * or brackets")
			}
			value = p.divide(value, divisor)
		case p.accept("*") || p.atName() || p.token == "(":
			value = p.multiply(value, p.factor())
		default:
			return p.finite(start, value)
		}
	}
}

func (p *parser) factor() ref {
	p.depth++
	defer func() { p.depth-- }()
	start := p.start
	switch {
	case p.depth > mostNesting:
		return p.fail(start, "it is nested more than %d deep; simplify it", mostNesting)
	case p.accept("+"):
		return p.factor()
	case p.accept("-"):
		return p.scale(-1, p.factor())
	}
	value := p.atom()
	if p.accept("^") {
		value = p.raise(value, p.factor())
	}
	return p.finite(start, value)
}

func (p *parser) atom() ref {
	start, token := p.start, p.token
	if p.atName() {
		p.advance()
		return p.named(start, token)
	}
	if p.accept("(") {
		value := p.sum()
		if !p.accept(")") {
			return p.fail(p.start, "expected an operator or ')'")
		}
		return value
	}
	number, err := strconv.ParseFloat(token, 64)
	if err != nil && !math.IsInf(number, 0) {
		return p.fail(start, "expected a number, a variable, a function or '('")
	}
	p.advance()
	return p.constant(number)
}

func (p *parser) named(start int, name string) ref {
	if value, ok := constants[name]; ok {
		return p.constant(value)
	}
	if f, ok := functions[strings.Replace(name, "arc", "a", 1)]; ok {
		return p.invoke(name, f)
	}
	number, numbered, ok := variableNumber(name)
	switch {
	case !ok && p.token == "(":
		return p.fail(start, "unknown function; use sqrt, exp, log, abs, min, max or a trigonometric or hyperbolic one")
	case !ok:
		return p.fail(start, "unknown name; the variables are x, y, z, w or x1, x2, …, and a product is written x*y")
	case number < 1 || number > MaxVariables:
		return p.fail(start, "variables run from x1 to x%d", MaxVariables)
	case p.variables > 0 && numbered != p.numbered:
		return p.fail(start, "use either x, y, z, w or x1, x2, …, not both")
	}
	p.variables, p.numbered = max(p.variables, number), numbered
	return p.push(node{op: variable, a: ref(number - 1)})
}

func (p *parser) invoke(name string, f function) ref {
	arguments := make([]ref, f.arguments)
	usage := name + []string{1: "(a)", 2: "(a, b)"}[f.arguments]
	for i := range arguments {
		if !p.accept([]string{"(", ","}[i]) {
			return p.fail(p.start, "write %s", usage)
		}
		arguments[i] = p.sum()
	}
	if !p.accept(")") {
		return p.fail(p.start, "expected an operator or the ')' of %s", usage)
	}
	return f.build(p.tape, arguments)
}
