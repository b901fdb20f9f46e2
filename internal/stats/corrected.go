package stats

import (
	"fmt"
	"slices"
)

// A Stratum is the Size items to which a judge gave one verdict. Humans
// checked N of them at random, and gave K the target label.
type Stratum struct {
	Size int
	Count
}

// Corrected estimates how often humans would give the target label. If a
// stratum is unchecked, only bounds remain.
func Corrected(strata []Stratum) Figure {
	strata = occupied(strata)
	if len(strata) == 0 {
		return Undefined(NoData)
	}
	if !slices.ContainsFunc(strata, func(s Stratum) bool { return s.N == 0 }) {
		return newDesign(strata).figure()
	}
	none, all := slices.Clone(strata), slices.Clone(strata)
	checked := 0
	for i, s := range strata {
		if checked += s.N; s.N == 0 {
			none[i].Count, all[i].Count = Count{0, s.Size}, Count{s.Size, s.Size}
		}
	}
	f := Figure{Reason: UncheckedStratum, Bounded: true, High: 1}
	if checked > 0 {
		f.Low, f.High = newDesign(none).figure().Low, newDesign(all).figure().High
	}
	return f
}

func occupied(strata []Stratum) []Stratum {
	var kept []Stratum
	for _, s := range strata {
		if s.check(); s.N > s.Size {
			panic(fmt.Sprintf("stats: %d checked of %d", s.N, s.Size))
		}
		if s.Size > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}

// A design is a stratified sample, with its estimates apart from its sizes so
// that a plan can vary the sizes alone.
type design struct {
	total, p, smoothed float64
	spread             []float64 // each stratum's W²·s(1−s)
	checked, size      []float64
}

func newDesign(strata []Stratum) *design {
	d := &design{}
	for _, s := range strata {
		d.total += float64(s.Size)
	}
	for _, s := range strata {
		w, smoothed := float64(s.Size)/d.total, (float64(s.K)+0.5)/(float64(s.N)+1)
		d.p += float64(s.Size) * s.share()
		d.smoothed += w * smoothed
		d.spread = append(d.spread, w*w*smoothed*(1-smoothed))
		d.checked, d.size = append(d.checked, float64(s.N)), append(d.size, float64(s.Size))
	}
	d.p = min(1, d.p/d.total)
	return d
}

func (d *design) figure() Figure {
	var v float64
	for i, spread := range d.spread {
		v += spread * (1/d.checked[i] - 1/d.size[i])
	}
	return wilson(d.p, 1/(1/d.total+v/(d.smoothed*(1-d.smoothed))))
}
