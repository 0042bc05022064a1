package heap

import "testing"

func TestGrowth(t *testing.T) {
	for live, wantSize := range map[uint64]uint64{
		goLeastSize: leastSize, leastSize / 10: leastSize, leastSize / 2: leastSize, 500 << 20: 900 << 20,
	} {
		if size := live + live*uint64(growth(live))/100; size != wantSize {
			t.Errorf("a heap with %d live bytes grows to %d, want %d", live, size, wantSize)
		}
	}
	if size := goLeastSize * growth(0) / 100; size > leastSize {
		t.Errorf("an empty heap grows to %d", size)
	}
}
