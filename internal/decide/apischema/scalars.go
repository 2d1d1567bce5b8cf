package apischema

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/utils/ptr"
)

// bytesPerStep is how much text is scanned in about the time of a step.
const bytesPerStep = 64

// span is a closed range, whose ends may be infinite.
type span struct{ min, max float64 }

func counts(least, most *int64) span {
	s := span{float64(ptr.Deref(least, 0)), math.Inf(1)}
	if most != nil {
		s.max = float64(*most)
	}
	return s
}

// around narrows s to the values of an enum, if there is one.
func (s span) around(values []float64) span {
	if len(values) == 0 {
		return s
	}
	return span{max(s.min, slices.Min(values)), min(s.max, slices.Max(values))}
}

func (c *comparison) within(p pair, what string, have, want span) {
	if have.min < want.min {
		c.report(Incompatible, p, "the target needs a %s of at least %s, and the export allows less", what, formatNumber(want.min))
	}
	if have.max > want.max {
		c.report(Incompatible, p, "the target needs a %s of at most %s, and the export allows more", what, formatNumber(want.max))
	}
}

func formatNumber(number float64) string {
	if math.Abs(number) >= 1e21 {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func (c *comparison) numbers(p pair, d demand) {
	ours := demand{checks: p.from.ValueValidation, typ: p.from.Type}
	var listed []float64
	if mayBe(p.from, fractions) {
		// The API server matches 1.5 to an enum's 1, so the enum narrows nothing here.
		c.fractions(p, ours, d)
	} else {
		for _, value := range enumOf(p.from) {
			if number, is := value.(int64); is {
				listed = append(listed, float64(number))
			}
		}
	}
	c.within(p, "value", ours.integers().around(listed), d.integers())
	c.multipleOf(p, d, listed)
}

// integers returns the whole numbers within the bounds. For those the API server
// cuts off a bound's fraction before it asks whether the bound is exclusive.
func (d demand) integers() span {
	s := d.formatSpan()
	if d.Minimum != nil {
		s.min = max(s.min, math.Trunc(*d.Minimum)+oneIf(d.ExclusiveMinimum))
	}
	if d.Maximum != nil {
		s.max = min(s.max, math.Trunc(*d.Maximum)-oneIf(d.ExclusiveMaximum))
	}
	return s
}

func oneIf(exclusive bool) float64 {
	if exclusive {
		return 1
	}
	return 0
}

func (d demand) formatSpan() span {
	switch {
	case d.typ == typeInteger && d.Format == "int32":
		return span{math.MinInt32, math.MaxInt32}
	case d.typ == typeInteger:
		return span{math.MinInt64, math.MaxInt64}
	case d.typ == typeNumber && d.Format == "float":
		return span{-math.MaxFloat32, math.MaxFloat32}
	}
	return span{math.Inf(-1), math.Inf(1)}
}

func (c *comparison) fractions(p pair, ours, theirs demand) {
	bounds := func(d demand) span {
		s := d.formatSpan()
		return span{max(s.min, ptr.Deref(d.Minimum, s.min)), min(s.max, ptr.Deref(d.Maximum, s.max))}
	}
	have, want := bounds(ours), bounds(theirs)
	c.within(p, "value", have, want)
	if theirs.Minimum != nil && theirs.ExclusiveMinimum && !ours.ExclusiveMinimum && have.min == want.min {
		c.report(Incompatible, p, "the target needs a value above %s, which the export allows", formatNumber(want.min))
	}
	if theirs.Maximum != nil && theirs.ExclusiveMaximum && !ours.ExclusiveMaximum && have.max == want.max {
		c.report(Incompatible, p, "the target needs a value below %s, which the export allows", formatNumber(want.max))
	}
}

func (c *comparison) multipleOf(p pair, d demand, listed []float64) {
	ours := p.from.ValueValidation.MultipleOf
	if d.MultipleOf == nil || ptr.Equal(ours, d.MultipleOf) {
		return
	}
	factor := *d.MultipleOf
	switch {
	case listed != nil:
	case ours != nil:
		listed = []float64{*ours}
	case mayBe(p.from, fractions):
		c.report(Incompatible, p, "the target needs a multiple of %s, and the export does not", formatNumber(factor))
	default:
		listed = []float64{1}
	}
	for _, number := range listed {
		if factor != math.Trunc(factor) || number != math.Trunc(number) {
			c.report(Undecided, p, "cannot tell whether rounding lets the export's values be multiples of %s, as the target needs", formatNumber(factor))
		} else if math.Mod(number, factor) != 0 {
			c.report(Incompatible, p, "the target needs a multiple of %s, and the export does not", formatNumber(factor))
		}
	}
}

// listedTexts returns the strings of n's enum, and whether it has one.
func listedTexts(n *node) (listed []string, closed bool) {
	for _, value := range enumOf(n) {
		if text, is := value.(string); is {
			listed = append(listed, text)
		}
	}
	return listed, len(n.ValueValidation.Enum) > 0
}

func (c *comparison) lengths(p pair, d demand) {
	ours := p.from.ValueValidation
	listed, closed := listedTexts(p.from)
	var lengths []float64
	for _, text := range listed {
		c.spend(p, len(text)/bytesPerStep)
		lengths = append(lengths, float64(utf8.RuneCountInString(text)))
	}
	found := c.trial()
	found.within(p, "length", counts(ours.MinLength, ours.MaxLength).around(lengths), counts(d.MinLength, d.MaxLength))
	switch {
	case found.verdict == Compatible:
	case !closed && (ours.Pattern != "" || textFormat(ours.Format) != ""):
		c.report(Undecided, p, "%s, unless its pattern or format sees to that", found.reason)
	default:
		c.report(Incompatible, p, "%s", found.reason)
	}
}

func (c *comparison) pattern(p pair, d demand) {
	if d.Pattern == "" || d.Pattern == p.from.ValueValidation.Pattern || !c.spend(p, len(d.Pattern)) {
		return
	}
	parsed, err := syntax.Parse(d.Pattern, syntax.Perl)
	if err != nil {
		c.report(Undecided, p, "the target's pattern %q is not a regular expression", shorten(d.Pattern))
		return
	}
	size := programSize(parsed)
	if !c.spend(p, size) {
		return
	}
	compiled := regexp.MustCompile(d.Pattern)
	c.texts(p, "pattern "+strconv.Quote(shorten(d.Pattern)), func(text string) bool {
		return !c.spend(p, size*len(text)/bytesPerStep) || compiled.MatchString(text)
	})
}

// programSize estimates the work of matching one character, which counted
// repeats make far greater than the pattern's length.
func programSize(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	return size * max(1, re.Min, re.Max)
}

// textFormat returns the name of a string format, or "" for one that checks nothing.
func textFormat(format string) string {
	if format == "password" || len(format) > bytesPerStep || !strfmt.Default.ContainsName(format) {
		return ""
	}
	return strings.ReplaceAll(format, "-", "")
}

func (c *comparison) format(p pair, d demand) {
	format := textFormat(d.Format)
	same := format == textFormat(p.from.ValueValidation.Format)
	switch {
	case format == "" || d.typ != "" && d.typ != typeString:
	case typesOf(p.from) != texts:
		// Without a type, a format makes the API server refuse all but strings.
		if !same || d.checks != p.to.ValueValidation || typesOf(p.from) != typesOf(p.to) {
			c.report(Undecided, p, "cannot tell whether the export's values have the target's format %q", d.Format)
		}
	case !same:
		c.texts(p, "format "+strconv.Quote(d.Format), func(text string) bool {
			return !c.spend(p, len(text)/bytesPerStep) || strfmt.Default.Validates(d.Format, text)
		})
	}
}

// texts judges a pattern or format of the target's that the export does not have. If the export has an enum, its values are
// tested. Otherwise a few sample strings are: one that fails proves Incompatible, and if none does the verdict is Undecided.
func (c *comparison) texts(p pair, what string, passes func(string) bool) {
	examples, closed := listedTexts(p.from)
	if !closed {
		examples = sampleTexts(p.from.ValueValidation)
	}
	for _, text := range examples {
		if !passes(text) {
			c.report(Incompatible, p, "the export allows %q, which does not have the target's %s", shorten(text), what)
			return
		}
	}
	if !closed {
		c.report(Undecided, p, "cannot tell whether every string that the export allows has the target's %s", what)
	}
}

// sampleTexts returns a few strings that are sure to pass the checks.
func sampleTexts(ours *checks) []string {
	length := max(1, ptr.Deref(ours.MinLength, 0))
	if ours.Pattern != "" || textFormat(ours.Format) != "" || length > min(ptr.Deref(ours.MaxLength, maxQuoted), maxQuoted) {
		return nil
	}
	var samples []string
	for _, letter := range []string{"!", "a", "0"} {
		samples = append(samples, strings.Repeat(letter, int(length)))
	}
	return samples
}
