// Parks goroutines in several ways, and then prints them as its argument says: 1, 2, panic or quit.
package main

import (
	"context"
	"os"
	"runtime/pprof"
	"strconv"
	"sync"
	"syscall"
	"time"
)

type queue[T any] struct{ items chan T }

func (q *queue[T]) take() T { return <-q.items }

func descend(depth int, lock *sync.Mutex) {
	if depth > 0 {
		descend(depth-1, lock)
	}
	lock.Lock()
}

func main() {
	var lock sync.Mutex
	lock.Lock()
	q := &queue[string]{make(chan string)}
	for i := 0; i < 3; i++ {
		go func() { q.take() }()
	}
	depth, _ := strconv.Atoi(os.Args[2])
	go descend(depth, &lock)
	go pprof.Do(context.Background(), pprof.Labels("job", "a b"), func(context.Context) { time.Sleep(time.Hour) })
	time.Sleep(500 * time.Millisecond)
	switch os.Args[1] {
	case "panic":
		defer func() { panic("again") }()
		q = nil
		q.take()
	case "quit":
		syscall.Kill(os.Getpid(), syscall.SIGQUIT)
		time.Sleep(time.Hour)
	default:
		debug, _ := strconv.Atoi(os.Args[1])
		pprof.Lookup("goroutine").WriteTo(os.Stdout, debug)
	}
}
