package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Parse reads a filter: terms that must all hold.
func (v *View) Parse(text string) (*Filter, error) {
	f := &Filter{Text: strings.TrimSpace(text)}
	for p := (&parser{rest: f.Text}); p.rest != ""; p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) {
		name, operator, values, err := p.term()
		if err != nil {
			return nil, err
		}
		t := term{negated: operator[0] == '!', contains: strings.HasSuffix(operator, "~"), values: values}
		if t.field, err = v.Field(name); err != nil {
			return nil, err
		}
		if t.contains {
			t.values[0] = strings.ToLower(t.values[0])
		} else if err := spell(t.field.Name, t.values, v.Choices(t.field)); err != nil {
			return nil, err
		}
		f.add(t)
	}
	return f, nil
}

// spell corrects the letter case of values, and refuses one that the field
// can never have: a typing error must not become a rate of zero.
func spell(field string, values, choices []string) error {
	for i, value := range values {
		if choices == nil || slices.Contains(choices, value) {
			continue
		}
		at := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, value) })
		if at < 0 {
			return fmt.Errorf("%s is never %q; it is one of %s", field, value, strings.Join(choices[:min(len(choices), 30)], ", "))
		}
		values[i] = choices[at]
	}
	return nil
}

type parser struct{ rest string }

func (p *parser) term() (field, operator string, values []string, err error) {
	if field, err = p.word("=~!"); err != nil {
		return "", "", nil, err
	}
	for _, op := range []string{"!=", "!~", "==", "=", "~"} {
		if rest, ok := strings.CutPrefix(p.rest, op); ok {
			operator, p.rest = op, rest
			break
		}
	}
	if operator == "" { // a bare word, in which ! is only punctuation
		more, err := p.word("")
		return "text", "~", []string{field + more}, err
	}
	if field == "" {
		return "", "", nil, fmt.Errorf("%s needs a field before it, with no space between, as in model%saster", operator, operator)
	}
	separator := ","
	if strings.HasSuffix(operator, "~") {
		separator = ""
	}
	for more := true; more; p.rest, more = strings.CutPrefix(p.rest, ",") {
		value, err := p.word(separator)
		if err != nil {
			return "", "", nil, err
		}
		if value == "" {
			return "", "", nil, fmt.Errorf("%s%s lacks a value: leave no space after %[2]s or a comma, and write none for a missing one", field, operator)
		}
		values = append(values, value)
	}
	return field, operator, values, nil
}

// word reads up to a space or one of stops. A quote only opens at its start,
// so that "don't" needs none; within quotes, a doubled quote is one.
func (p *parser) word(stops string) (string, error) {
	if p.rest == "" || p.rest[0] != '"' && p.rest[0] != '\'' {
		end := strings.IndexFunc(p.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(stops, r) })
		if end < 0 {
			end = len(p.rest)
		}
		word := p.rest[:end]
		p.rest = p.rest[end:]
		return word, nil
	}
	quote := p.rest[:1]
	var parts []string
	for strings.HasPrefix(p.rest, quote) {
		part, rest, closed := strings.Cut(p.rest[1:], quote)
		if !closed {
			return "", errors.New("a quote is not closed")
		}
		parts, p.rest = append(parts, part), rest
	}
	return strings.Join(parts, quote), nil
}

// Quote writes a field's name or a value so that Parse reads it back.
func Quote(word string) string {
	if word != "" && !strings.ContainsAny(word, `=~!,"'`) && !strings.ContainsFunc(word, unicode.IsSpace) {
		return word
	}
	return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
}

// Term writes field=value.
func Term(field, value string) string { return Quote(field) + "=" + Quote(value) }
