package stats

import "math"

// Wilson is a rate with Wilson's score interval.
func Wilson(c Count) Figure {
	if c.check(); c.N == 0 {
		return Undefined(NoData)
	}
	return wilson(c.share(), float64(c.N))
}

func wilson(p, n float64) Figure {
	centre, spread := n*p+z*z/2, z*math.Sqrt(n*p*(1-p)+z*z/4)
	f := Figure{Value: p, Low: (centre - spread) / (n + z*z), High: (centre + spread) / (n + z*z), NEff: n}
	if p == 0 {
		f.Low = 0
	}
	if p == 1 {
		f.High = 1
	}
	return f
}

// Pooled is the rate over all clusters, with a Wilson interval on the number
// of independent observations that they are worth.
func Pooled(clusters []Count) Figure {
	var total Count
	var s, squares float64
	for _, c := range clusters {
		if c.check(); c.N > 0 {
			s++
			total.K, total.N = total.K+c.K, total.N+c.N
			squares += float64(c.N) * float64(c.N)
		}
	}
	if s == 0 {
		return Undefined(NoData)
	}
	p, m := total.share(), float64(total.N)
	deff := squares / m
	if s > 1 && total.K > 0 && total.K < total.N {
		var residuals float64
		for _, c := range clusters {
			residuals += square(float64(c.K) - p*float64(c.N))
		}
		fewClusters := square(1 + (z*z+1)/(4*(s-1)))
		deff = max(1, min(deff, s/(s-1)*residuals/(m*p*(1-p))*fewClusters))
	}
	return wilson(p, m/deff)
}

func square(x float64) float64 { return x * x }

// Difference is a − b for independent rates, with Newcombe's interval.
func Difference(a, b Figure) Figure { return newcombe(a, b, 0) }

// newcombe combines two score intervals whose estimates have correlation phi.
func newcombe(a, b Figure, phi float64) Figure {
	if !a.Defined() || !b.Defined() {
		return Undefined(NoData)
	}
	combine := func(x, y float64) float64 { return math.Sqrt(max(0, x*x-2*phi*x*y+y*y)) }
	d := a.Value - b.Value
	return Figure{Value: d, Low: d - combine(a.Value-a.Low, b.High-b.Value), High: d + combine(a.High-a.Value, b.Value-b.Low)}
}

// Pairs counts the sessions that answered two questions, by which answers match.
type Pairs struct{ Both, FirstOnly, SecondOnly, Neither int }

// N is the number of sessions.
func (p Pairs) N() int { return p.Both + p.FirstOnly + p.SecondOnly + p.Neither }

// PairedDifference is the first rate less the second on the same sessions,
// with Newcombe's interval for paired data.
func PairedDifference(p Pairs) Figure {
	e, f, g, h := float64(p.Both), float64(p.FirstOnly), float64(p.SecondOnly), float64(p.Neither)
	phi := 0.0
	if margins := (e + f) * (g + h) * (e + g) * (f + h); margins > 0 {
		cross := e*h - f*g
		if cross > 0 {
			cross = max(0, cross-float64(p.N())/2)
		}
		phi = cross / math.Sqrt(margins)
	}
	return newcombe(Wilson(Count{p.Both + p.FirstOnly, p.N()}), Wilson(Count{p.Both + p.SecondOnly, p.N()}), phi)
}

// Fisher is the two-sided p-value of Fisher's exact test; ok is false if a
// group is empty.
func Fisher(a, b Count) (p float64, ok bool) {
	a.check()
	if b.check(); a.N == 0 || b.N == 0 {
		return 0, false
	}
	k := a.K + b.K
	all := logChoose(a.N+b.N, k)
	logP := func(x int) float64 { return logChoose(a.N, x) + logChoose(b.N, k-x) - all }
	observed := logP(a.K) + math.Log1p(1e-7)
	for x := max(0, k-b.N); x <= min(a.N, k); x++ {
		if l := logP(x); l <= observed {
			p += math.Exp(l)
		}
	}
	return min(1, p), true
}

// McNemar is the two-sided p-value of the exact test; ok is false with no pairs.
func McNemar(pairs Pairs) (p float64, ok bool) {
	n := pairs.FirstOnly + pairs.SecondOnly
	for i := 0; i <= min(pairs.FirstOnly, pairs.SecondOnly); i++ {
		p += math.Exp(logChoose(n, i) - float64(n)*math.Ln2)
	}
	return min(1, 2*p), pairs.N() > 0
}

func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 { l, _ := math.Lgamma(float64(x) + 1); return l }
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
