package implicit

// Bend returns the unit tangent along which the set bends most at its Peak, and the unit normal
// towards which it bends. They span the plane of the osculating circle. Both are nil without a peak.
func (z *ZeroSet) Bend() (along, toward []float64) {
	if z.Peak == nil {
		return nil, nil
	}
	p := z.manifold.newProbe()
	peak := p.measure(z.Peak)
	if peak == nil {
		return nil, nil
	}
	return combine(vector(p.d), peak.along, peak.tangents), combine(vector(p.d), peak.toward, peak.normals)
}
