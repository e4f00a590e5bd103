package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/datasketches-go/hll"
	"github.com/stratad/stratad/internal/row"
	"github.com/twmb/murmur3"
	"gonum.org/v1/gonum/stat/distuv"
)

// DefaultPrecision gives 4,096 registers, and a standard error of 1.6%.
const DefaultPrecision = 12

// An item is DataSketches' coupon: a register's value above 26 bits of its address.
const (
	addressBits = 26
	hashSeed    = 9001
)

// HLL builds Apache DataSketches' HLL sketches: a set of coupons while that is small, and then registers.
//
// The library gives only the estimate. Its own sketches ignore the empty string,
// depend on the order of the values, and cannot be merged across precisions.
type HLL struct {
	precision int
	coupons   []Item
	slots     []Item // open addressing, over coupons
	dense     bool
	registers []byte
}

// NewHLL returns a builder of sketches with 2^precision registers.
func NewHLL(precision int) *HLL {
	return &HLL{precision: precision, slots: make([]Item, max(32, 1<<precision/4))}
}

// mostCoupons is where DataSketches changes to registers.
func mostCoupons(precision int) int {
	if precision < 8 {
		return listCoupons
	}
	return 3 << (precision - 5)
}

// Items implements Builder. It hashes as DataSketches hashes a string, a long or a double.
func (h *HLL) Items(c *row.Column) []Item {
	items := make([]Item, c.Len())
	word := make([]byte, 8)
	for i := range items {
		if c.IsNull(i) {
			continue
		}
		value := c.Bytes(i)
		switch {
		case c.Type.Width() == 0:
		case c.Type.Float():
			value = binary.LittleEndian.AppendUint64(word[:0], canonicalBits(c.Float(i)))
		case len(value) != 8:
			if v := c.Int(i); v == row.Wide(int64(v.Lo)) {
				value = binary.LittleEndian.AppendUint64(word[:0], v.Lo)
			}
		}
		address, rest := murmur3.SeedSum128(hashSeed, hashSeed, value)
		items[i] = Item(min(bits.LeadingZeros64(rest), 62)+1)<<addressBits | Item(address&(1<<addressBits-1))
	}
	return items
}

// canonicalBits makes the zeros equal, and the NaNs.
func canonicalBits(v float64) uint64 {
	switch {
	case v == 0:
		return 0
	case math.IsNaN(v):
		return 0x7ff8 << 48
	}
	return math.Float64bits(v)
}

// Reset implements Builder.
func (h *HLL) Reset() {
	if len(h.coupons) > 0 {
		clear(h.slots)
	}
	h.coupons, h.dense = h.coupons[:0], false
}

// Add takes in items.
func (h *HLL) Add(items []Item) {
	for _, item := range items {
		h.add(item)
	}
}

func (h *HLL) add(item Item) {
	if h.dense {
		register := &h.registers[int(item)&(len(h.registers)-1)]
		*register = max(*register, byte(item>>addressBits))
		return
	}
	mask := len(h.slots) - 1
	slot := int(item) & mask
	for h.slots[slot] != item && h.slots[slot] != 0 {
		slot = (slot + 1) & mask
	}
	if h.slots[slot] != item {
		h.slots[slot], h.coupons = item, append(h.coupons, item)
		if len(h.coupons) > mostCoupons(h.precision) {
			h.densify()
		}
	}
}

func (h *HLL) densify() {
	if !h.dense {
		h.dense, h.registers = true, append(h.registers[:0], make([]byte, 1<<h.precision)...)
		h.Add(h.coupons)
	}
}

// Merge implements Builder. A sketch of registers must have at least the builder's precision.
func (h *HLL) Merge(sketch []byte) {
	if sketch == nil {
		return
	}
	body := sketch[4*int(sketch[0]):]
	if modeOf(sketch) != registerMode {
		for ; len(body) >= 4; body = body[4:] {
			// Where many sketches are merged, most coupons are in their first slot already.
			if item := Item(binary.LittleEndian.Uint32(body)); h.slots[int(item)&(len(h.slots)-1)] != item {
				h.add(item)
			}
		}
		return
	}
	h.densify()
	for part := range slices.Chunk(body, len(h.registers)) {
		raise(h.registers, part)
	}
}

// raise takes the larger of each pair of registers, eight at a time. No register reaches 128.
func raise(to, from []byte) {
	const tops = 0x8080808080808080
	for i := 0; i+8 <= len(to); i += 8 {
		a, b := binary.LittleEndian.Uint64(to[i:]), binary.LittleEndian.Uint64(from[i:])
		keep := (((a | tops) - b) & tops >> 7) * 0xff
		binary.LittleEndian.PutUint64(to[i:], a&keep|b&^keep)
	}
}

// Extend implements Builder. Most items leave a large sketch as it was, which costs no copy.
func (h *HLL) Extend(sketch []byte, items []Item) []byte {
	if sketch != nil && modeOf(sketch) == registerMode {
		registers := sketch[registersAt:]
		if !slices.ContainsFunc(items, func(item Item) bool { return byte(item>>addressBits) > registers[int(item)&(len(registers)-1)] }) {
			return sketch
		}
	}
	h.Reset()
	h.Merge(sketch)
	had := len(h.coupons)
	if h.Add(items); sketch != nil && !h.dense && len(h.coupons) == had {
		return sketch
	}
	return h.Bytes()
}

// Estimate returns the number of distinct values, with bounds that hold at the given confidence.
func (h *HLL) Estimate(confidence float64) (Estimate, error) {
	if !h.dense {
		// Two values share a coupon once in 3 × 2^26, so the count is short by a Poisson number.
		n := float64(len(h.coupons))
		short := n * n / (6 << addressBits)
		most := 0.0
		for math.Exp(-short) < confidence && (distuv.Poisson{Lambda: short}).CDF(most) < confidence {
			most++
		}
		return Estimate{Value: math.Round(n + short), Low: n, High: n + max(most, short, math.Round(short))}, nil
	}
	decoded, err := hll.NewHllSketchFromSlice(h.Bytes(), false)
	if err != nil {
		return Estimate{}, err
	}
	n, err := decoded.GetCompositeEstimate()
	side := distuv.UnitNormal.Quantile((1+confidence)/2) * StandardError(h.precision)
	return Estimate{Value: math.Round(n), Low: math.Floor(n / (1 + side)), High: math.Ceil(n / max(1-side, 0))}, err
}

// Count returns Estimate's value alone.
func (h *HLL) Count() (int64, error) {
	e, err := h.Estimate(0)
	return int64(min(e.Value, 1<<62)), err // full registers stand for more than a BIGINT holds
}

// StandardError returns the relative standard error of large counts.
func StandardError(precision int) float64 { return 1.04 / math.Sqrt(float64(int(1)<<precision)) }

// Union returns a builder that holds all the sketches, at the best precision that they allow.
func Union(sketches [][]byte) *HLL {
	ofAll, ofRegisters := mostPrecision, mostPrecision+1
	for _, s := range sketches {
		if ofAll = min(ofAll, int(s[precisionAt])); modeOf(s) == registerMode {
			ofRegisters = min(ofRegisters, int(s[precisionAt]))
		}
	}
	switch {
	case len(sketches) == 0:
		ofAll = DefaultPrecision
	case ofRegisters <= mostPrecision:
		ofAll = ofRegisters // coupons suit any precision
	}
	h := NewHLL(ofAll)
	for _, s := range sketches {
		h.Merge(s)
	}
	return h
}
