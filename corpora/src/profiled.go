// Writes cpu.pb.gz, heap.pb.gz and block.pb.gz to the current folder.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
	"time"
)

var kept [][]byte

func mix(x uint64) uint64 { return x*6364136223846793005 + x>>7 }

func spin(rounds int) (x uint64) {
	for i := 0; i < rounds; i++ {
		x = mix(x + uint64(i))
	}
	return
}

type queue[T any] struct{ items []T }

//go:noinline
func (q *queue[T]) push(item T) { q.items = append(q.items, item) }

func descend(depth int) uint64 {
	if depth == 0 {
		return spin(40000000)
	}
	return descend(depth-1) + spin(10000000)
}

func order() {
	var q queue[uint64]
	for i := 0; i < 400000; i++ {
		q.push(mix(mix(uint64(i))))
	}
	sort.Slice(q.items, func(a, b int) bool { return q.items[a] < q.items[b] })
	kept = append(kept, make([]byte, 2<<20))
}

func save(name string) {
	file, _ := os.Create(name + ".pb.gz")
	pprof.Lookup(name).WriteTo(file, 0)
}

func main() {
	runtime.SetBlockProfileRate(1)
	file, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(file)
	pprof.Do(context.Background(), pprof.Labels("route", "/deep"), func(context.Context) { descend(3) })
	pprof.Do(context.Background(), pprof.Labels("route", "/sort"), func(context.Context) { order() })
	<-time.After(20 * time.Millisecond)
	pprof.StopCPUProfile()
	runtime.GC()
	save("heap")
	save("block")
}
