package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The expected values are worked examples from the papers in docs/methods.md.
func TestPublishedExamples(t *testing.T) {
	for name, c := range map[string]struct{ got, want Figure }{
		"Wilson 81/263":               {Wilson(Count{81, 263}), Figure{Value: 0.3080, Low: 0.2553, High: 0.3662}},
		"Newcombe 56/70-48/80":        {Difference(Wilson(Count{56, 70}), Wilson(Count{48, 80})), Figure{Value: 0.2, Low: 0.0524, High: 0.3339}},
		"Newcombe paired":             {PairedDifference(Pairs{36, 12, 2, 0}), Figure{Value: 0.2, Low: 0.0569, High: 0.3404}},
		"Newcombe paired, correlated": {PairedDifference(Pairs{20, 12, 2, 16}), Figure{Value: 0.2, Low: 0.0562, High: 0.3292}},
	} {
		if max(math.Abs(c.got.Value-c.want.Value), math.Abs(c.got.Low-c.want.Low), math.Abs(c.got.High-c.want.High)) > 5e-5 {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
	// Fisher's tea tasting: 34 of the 70 arrangements are as extreme.
	if p, _ := Fisher(Count{3, 4}, Count{1, 4}); math.Abs(p-34.0/70) > 1e-12 {
		t.Errorf("Fisher = %v", p)
	}
	if p, _ := McNemar(Pairs{FirstOnly: 5}); math.Abs(p-2.0/32) > 1e-12 {
		t.Errorf("McNemar = %v", p)
	}
}

func TestRareAndSingleLabels(t *testing.T) {
	rare := Agree(fromTable([][]int{{18, 1}, {1, 0}}), 2)
	if math.Abs(rare.Kappa.Value+1.0/19) > 1e-12 || math.Abs(rare.AC1.Value-(0.9-0.095)/(1-0.095)) > 1e-12 {
		t.Errorf("rare label: %+v", rare)
	}
	one := Agree(fromTable([][]int{{15, 0}, {0, 0}}), 2)
	if one.Kappa.Reason != OneLabel || one.Alpha.Reason != OneLabel || one.AC1.Value != 1 || one.AC1.Low >= 1 {
		t.Errorf("one label: %+v", one)
	}
}

func TestAgreementProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		q := 2 + random.IntN(3)
		var sessions, swapped []Ratings
		for range 1 + random.IntN(12) {
			var s, back Ratings
			for range 1 + random.IntN(3) {
				a, b := random.IntN(q+1)-1, random.IntN(q)
				s, back = append(s, a, b), append(back, b, a)
			}
			sessions, swapped = append(sessions, s), append(swapped, back)
		}
		x, y := Agree(sessions, q), Agree(swapped, q)
		for i, f := range []Figure{x.Percent, x.Kappa, x.AC1, x.Alpha} {
			other := []Figure{y.Percent, y.Kappa, y.AC1, y.Alpha}[i]
			if f.Reason != other.Reason || math.Abs(f.Value-other.Value) > 1e-12 || math.Abs(f.Low-other.Low) > 1e-9 {
				t.Fatalf("figure %d depends on who is first: %+v, %+v", i, f, other)
			}
			if f.Defined() && (f.Low > f.Value+1e-12 || f.Value > f.High || f.Low >= f.High || math.IsNaN(f.Low+f.High)) {
				t.Fatalf("figure %d of %v has a bad interval: %+v", i, sessions, f)
			}
		}
	}
}

func TestFullyCheckedIsWilson(t *testing.T) {
	got, want := Corrected([]Stratum{{30, Count{25, 30}}, {37, Count{2, 37}}}), Wilson(Count{27, 67})
	if math.Abs(got.Low-want.Low)+math.Abs(got.High-want.High) > 1e-12 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
