package releasetest

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
)

const (
	dependency = `{"metadata": {"generation": 2, "labels": {"a-b": "x"}}, "spec": {"n": 3, "on": true},
		"status": {"phase": "Ready", "word": "Né à", "empty": "", "n": 2, "f": 1.5, "z": null, "l": [1, 2], "none": [], "t": "2026-03-01T23:30:00Z",
		"conditions": [{"type": "Ready", "status": "True", "reason": "Up"}, {"type": "X", "status": "False"}]}}`

	// grammar has a line for each symbol, with its forms between bars. The first three forms do not recurse.
	// § is what comes before a top-level key, and ‹› are back quotes.
	grammar = `
BOOL: true ¦ §spec.on ¦ has(§status.phase) ¦ has(§status.nope.x) ¦ !(BOOL) ¦ (BOOL && BOOL) ¦ (BOOL || BOOL) ¦ (BOOL ? BOOL : BOOL) ¦
 (TEXT == TEXT) ¦ (TEXT < TEXT) ¦ (NUM >= NUM) ¦ (NUM == NUM) ¦ (ANY == ANY) ¦ (ANY != ANY) ¦ (ANY in LIST) ¦ (TEXT in MAP) ¦ (TIME < TIME) ¦
 TEXT.contains(TEXT) ¦ TEXT.startsWith(TEXT) ¦ TEXT.endsWith(TEXT) ¦ TEXT.matches(TEXT) ¦ OPT.hasValue() ¦ bool(TEXT) ¦
 CONDS.exists(c, PRED) ¦ CONDS.all(c, PRED) ¦ CONDS.exists_one(c, PRED) ¦ LIST.exists(x, x == ANY) ¦ MAP.exists(k, k == TEXT) ¦
 sets.contains(LIST, LIST) ¦ sets.intersects(LIST, LIST) ¦ sets.equivalent(LIST, LIST) ¦ (type(ANY) == type(ANY)) ¦
 CONDS.exists(status, status.type == TEXT) ¦ CONDS.exists(status, .§status.phase == TEXT) ¦ LIST.all(x, LIST.exists(x, x == ANY))
PRED: c.type == 'Ready' ¦ c.reason == 'Up' ¦ has(c.reason) ¦ c.status == TEXT ¦ c.?reason.orValue(TEXT) == TEXT ¦ (PRED && PRED) ¦ (PRED || BOOL)
CONDS: §status.conditions ¦ §status.none ¦ §status.?conditions.orValue([]) ¦ CONDS.filter(c, PRED) ¦ §status.nope
TEXT: 'Ready' ¦ §status.phase ¦ §status.word ¦ '' ¦ 'e' ¦ 'True' ¦ '2' ¦ §status.empty ¦ §status.nope ¦ §status.z ¦ §metadata.labels['a-b'] ¦
 §status.conditions[NUM].type ¦ (TEXT + TEXT) ¦ TEXT.lowerAscii() ¦ TEXT.upperAscii() ¦ TEXT.trim() ¦ TEXT.reverse() ¦ TEXT.charAt(NUM) ¦
 TEXT.substring(NUM) ¦ TEXT.substring(NUM, NUM) ¦ TEXT.replace(TEXT, TEXT) ¦ TEXT.replace(TEXT, TEXT, NUM) ¦ LIST.join(TEXT) ¦ string(ANY) ¦
 strings.quote(TEXT) ¦ base64.encode(bytes(TEXT)) ¦ string(base64.decode(TEXT)) ¦ OPT.orValue(TEXT) ¦ OPT.value() ¦ RARE
RARE: §metadata.labels.‹a-b› ¦ json.encode(§status.l) ¦ §status.phase.orValue('') ¦ ANY.orValue(TEXT) ¦ VERB.format([ANY])
VERB: '%s' ¦ '%d' ¦ '%f' ¦ '%.2f' ¦ '%e' ¦ '%x' ¦ '%b' ¦ '%o' ¦ '%.101f' ¦ '%%' ¦ 'plain'
NUM: 0 ¦ §status.n ¦ §spec.n ¦ 1 ¦ (-1) ¦ 30 ¦ 2u ¦ 2.0 ¦ §status.f ¦ 9223372036854775807 ¦ (NUM + NUM) ¦ (NUM - NUM) ¦ (NUM * NUM) ¦ (NUM / NUM) ¦
 (NUM % NUM) ¦ size(ANY) ¦ LIST.size() ¦ int(ANY) ¦ uint(NUM) ¦ double(ANY) ¦ TEXT.indexOf(TEXT) ¦ TEXT.indexOf(TEXT, NUM) ¦ TEXT.lastIndexOf(TEXT) ¦
 TEXT.lastIndexOf(TEXT, NUM) ¦ TIME.getHours(ZONE) ¦ TIME.getDayOfWeek() ¦ TIME.getDate(ZONE) ¦ SPAN.getSeconds() ¦ SPAN.getMilliseconds()
ZONE: 'UTC' ¦ '+02:00' ¦ '-00:30' ¦ '-09:30' ¦ '+23:59' ¦ '+24:00' ¦ '01:60'
TIME: timestamp(§status.t) ¦ timestamp('2026-01-01T01:00:00+02:00') ¦ timestamp('2026-01-01T01:00:00.5Z') ¦ (TIME + SPAN) ¦ timestamp(NUM) ¦
 timestamp(TEXT) ¦ timestamp('2026-01-01T1:00:00Z') ¦ timestamp('2026-01-01t01:00:00z')
SPAN: duration('1h') ¦ duration('-1.5s') ¦ duration('90m') ¦ (TIME - TIME) ¦ (SPAN + SPAN) ¦ duration(TEXT)
LIST: §status.l ¦ ['Ready', 'X'] ¦ [] ¦ [ANY] ¦ [ANY, ANY] ¦ [?OPT] ¦ (LIST + LIST) ¦ CONDS ¦ CONDS.map(c, c.type) ¦ CONDS.map(c, PRED, c.status) ¦
 LIST.filter(x, x != ANY) ¦ TEXT.split(TEXT) ¦ TEXT.split(TEXT, NUM) ¦ optional.unwrap([OPT])
MAP: §status ¦ §metadata.labels ¦ {'Ready': 1} ¦ {TEXT: ANY} ¦ {?'a': OPT} ¦ §status.conditions[0]
OPT: §status.?phase ¦ §status.?nope ¦ §status.?z ¦ §status.?nope.x ¦ §status.?conditions[?1].reason ¦ MAP[?TEXT] ¦ LIST[?NUM] ¦ LIST.first() ¦
 LIST.last() ¦ OPT.or(OPT) ¦ OPT.optMap(o, o == ANY) ¦ OPT.optFlatMap(o, OPT) ¦ optional.of(ANY) ¦ optional.ofNonZeroValue(ANY) ¦ optional.none()
ANY: null ¦ §status.n ¦ §status.phase ¦ BOOL ¦ TEXT ¦ TEXT ¦ NUM ¦ NUM ¦ LIST ¦ MAP ¦ TIME ¦ SPAN ¦ dyn(ANY) ¦ MAP[TEXT] ¦ LIST[NUM]`
)

var (
	rule   = regexp.MustCompile(`(?m)^([A-Z]+): (.*(?:\n .*)*)`)
	symbol = regexp.MustCompile(`\b(BOOL|PRED|CONDS|TEXT|RARE|VERB|NUM|ZONE|TIME|SPAN|LIST|MAP|OPT|ANY)\b`)
)

// generate makes seeded expressions over all of Flux's functions. One in four is a typed readyExpr.
func generate(count int) []expression {
	forms := map[string][]string{}
	for _, match := range rule.FindAllStringSubmatch(grammar, -1) {
		forms[match[1]] = strings.Split(match[2], "¦")
	}
	random := rand.New(rand.NewPCG(2, 5))
	var expand func(name string, depth int) string
	expand = func(name string, depth int) string {
		choices := forms[name]
		if depth == 0 {
			choices = choices[:3]
		}
		form := strings.TrimSpace(choices[random.IntN(len(choices))])
		return symbol.ReplaceAllStringFunc(form, func(inner string) string { return expand(inner, depth-1) })
	}
	starts := []string{"BOOL", "BOOL", "TEXT", "NUM", "LIST", "OPT", "RARE"}
	all := make([]expression, count)
	for i := range all {
		start, root, variables := starts[random.IntN(len(starts))], "", dependency
		typed := i%4 == 0
		if typed {
			start, root, variables = "BOOL", "dep.", `{"self": {}, "dep": `+dependency+"}"
		}
		text := strings.NewReplacer("§", root, "‹", "`", "›", "`").Replace(expand(start, 1+random.IntN(3)))
		all[i] = expression{Text: text, Typed: typed, Variables: json.RawMessage(variables)}
	}
	return all
}
