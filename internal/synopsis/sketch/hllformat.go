package sketch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// DataSketches' layout. Byte 0 gives the header's length in words of 4 bytes.
const (
	versionAt, familyAt, precisionAt, tableAt, flagsAt, smallAt, modeAt = 1, 2, 3, 4, 5, 6, 7

	setCountAt, sumAt, smallSumAt, atLowestAt, exceptionsAt, registersAt = 8, 16, 24, 32, 36, 40

	version, family                        = 1, 7
	emptyFlag, compactFlag, outOfOrderFlag = 4, 8, 16
	listMode, setMode, registerMode        = 0, 1, 2
	fourBits, sixBits, eightBits           = 0, 1, 2

	listCoupons                   = 7
	leastPrecision, mostPrecision = 4, 21
	mostValue                     = 63
)

var headerWords = [...]byte{listMode: 2, setMode: 3, registerMode: 10}

func modeOf(sketch []byte) byte { return sketch[modeAt] & 3 }

func (h *HLL) header(mode byte, body int) []byte {
	size := 4 * int(headerWords[mode])
	out := make([]byte, size, size+body)
	out[0], out[versionAt], out[familyAt], out[precisionAt] = headerWords[mode], version, family, byte(h.precision)
	out[flagsAt], out[modeAt] = compactFlag, eightBits<<2|mode
	return out
}

// Bytes implements Builder. They are DataSketches' compact HLL_8.
func (h *HLL) Bytes() []byte {
	var out []byte
	switch n := len(h.coupons); {
	case h.dense:
		return h.registerBytes()
	case n <= listCoupons:
		out = h.header(listMode, 4*n)
		if out[tableAt], out[smallAt] = 3, byte(n); n == 0 {
			out[flagsAt] |= emptyFlag
		}
	default:
		out = h.header(setMode, 4*n)
		out[tableAt] = byte(max(5, bits.Len(uint(4*n-1)/3))) // a table at most three quarters full
		binary.LittleEndian.PutUint32(out[setCountAt:], uint32(n))
	}
	slices.Sort(h.coupons)
	for _, coupon := range h.coupons {
		out = binary.LittleEndian.AppendUint32(out, uint32(coupon))
	}
	return out
}

func (h *HLL) registerBytes() []byte {
	var counts [mostValue + 1]uint32
	for _, value := range h.registers {
		counts[value&mostValue]++
	}
	var sums [2]float64 // apart, so that the large values keep their digits
	for value, n := range counts {
		sums[value/32] += float64(n) / float64(uint64(1)<<value)
	}
	out := h.header(registerMode, len(h.registers))
	out[flagsAt] |= outOfOrderFlag // readers then estimate from the registers alone
	binary.LittleEndian.PutUint64(out[sumAt:], math.Float64bits(sums[0]))
	binary.LittleEndian.PutUint64(out[smallSumAt:], math.Float64bits(sums[1]))
	binary.LittleEndian.PutUint32(out[atLowestAt:], counts[0])
	return append(out, h.registers...)
}

// ErrDamaged is returned for bytes that are no HLL sketch.
var ErrDamaged = errors.New("not a DataSketches HLL sketch")

func damaged(why string) error { return fmt.Errorf("%w: %s", ErrDamaged, why) }

// Import checks any form of DataSketches' HLL, and returns it in the form that Merge takes.
// The library's reader is no check: it panics on a short sketch, and allocates what the bytes tell it to.
func Import(data []byte) ([]byte, error) {
	switch {
	case len(data) < 8:
		return nil, damaged("it is too short")
	case data[familyAt] != family || data[versionAt] != version:
		return nil, damaged(fmt.Sprintf("it has family %d and version %d, and not %d and %d", data[familyAt], data[versionAt], family, version))
	case modeOf(data) > registerMode || data[modeAt]>>2 > eightBits || data[0] != headerWords[modeOf(data)] ||
		data[precisionAt] < leastPrecision || data[precisionAt] > mostPrecision:
		return nil, damaged("its header is impossible")
	case len(data) < 4*int(data[0]):
		return nil, damaged("it is cut short")
	}
	h := &HLL{precision: int(data[precisionAt])}
	read := h.readCoupons
	if modeOf(data) == registerMode {
		read = h.readRegisters
	}
	if err := read(data); err != nil {
		return nil, err
	}
	return h.Bytes(), nil
}

// pairs returns the count coupons in data, which has gaps if it is a hash table.
func pairs(data []byte, count int) ([]Item, error) {
	var items []Item
	for ; len(data) >= 4; data = data[4:] {
		if item := Item(binary.LittleEndian.Uint32(data)); item>>addressBits != 0 {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	if items = slices.Compact(items); len(items) != count || len(data) > 0 {
		return nil, damaged("its length and its count of entries disagree")
	}
	return items, nil
}

func (h *HLL) readCoupons(data []byte) (err error) {
	count := int(data[smallAt])
	if modeOf(data) == setMode {
		count = int(binary.LittleEndian.Uint32(data[setCountAt:]))
	}
	if h.coupons, err = pairs(data[4*int(data[0]):], count); len(h.coupons) > mostCoupons(h.precision) {
		h.densify()
	}
	return err
}

func (h *HLL) readRegisters(data []byte) error {
	n, body, width := 1<<h.precision, data[registersAt:], data[modeAt]>>2
	size := [...]int{fourBits: n / 2, sixBits: n*3/4 + 1, eightBits: n}[width]
	if len(body) < size || (len(body) > size && width != fourBits) {
		return damaged("its length does not suit its precision")
	}
	h.densify()
	switch width {
	case fourBits:
		if err := h.readNibbles(body, data[smallAt], int(binary.LittleEndian.Uint32(data[exceptionsAt:]))); err != nil {
			return err
		}
	case sixBits:
		for i := range h.registers {
			h.registers[i] = byte(binary.LittleEndian.Uint16(body[6*i/8:])>>(6*i%8)) & mostValue
		}
	default:
		copy(h.registers, body)
	}
	if slices.Max(h.registers) > mostValue {
		return damaged("a register is out of range")
	}
	return nil
}

// readNibbles reads registers as steps above the lowest. Those 15 or more above it are listed after them.
func (h *HLL) readNibbles(body []byte, lowest byte, exceptions int) error {
	const listed, unset = 15, 0xff
	for i := range h.registers {
		if h.registers[i] = unset; body[i/2]>>(i%2*4)&listed != listed {
			h.registers[i] = min(lowest, mostValue+1) + body[i/2]>>(i%2*4)&listed
		}
	}
	items, err := pairs(body[len(h.registers)/2:], exceptions)
	for _, item := range items {
		h.registers[int(item)&(len(h.registers)-1)] = byte(item >> addressBits)
	}
	return err
}
