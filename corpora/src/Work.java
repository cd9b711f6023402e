import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.Name;

/* Computes, allocates, waits and contends for as many milliseconds as its argument says. */
public class Work {
    static volatile Object kept;
    static volatile long sink;
    static final Object LOCK = new Object();

    @Name("demo.Order")
    static class Order extends Event {
        String customer = "a customer whose name is long enough to be pooled";
        double price = 1.5;
        char grade = '\u20ac';
    }

    static void gr\u00f6\u00dfe\ud835\udc65() { for (int i = 0; i < 300000; i++) sink += i; }
    static void descend(int depth) { if (depth > 0) descend(depth - 1); else gr\u00f6\u00dfe\ud835\udc65(); }
    static void allocate() { for (int i = 0; i < 8; i++) kept = new byte[i == 0 ? 900000 : 20000]; }
    static void contend() { synchronized (LOCK) { LockSupport.parkNanos(12000000); } }

    static Runnable repeat(Runnable step) {
        return () -> { for (;;) { step.run(); LockSupport.parkNanos(3000000); } };
    }

    static void start(String name, Runnable step) {
        Thread thread = new Thread(repeat(step), name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] arguments) throws Exception {
        start("deep; \u00e9\u20ac\ud83d\ude00", () -> descend(80));
        start("pool-1-thread-1", Work::contend);
        start("pool-1-thread-2", Work::contend);
        try {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, repeat(() -> descend(1)));
        } catch (NoSuchMethodException older) {
        }
        for (long end = System.currentTimeMillis() + Long.parseLong(arguments[0]); System.currentTimeMillis() < end;) {
            descend(2);
            allocate();
            new Order().commit();
            Thread.sleep(15);
        }
    }
}
