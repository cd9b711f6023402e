import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.management.ManagementFactory;
import java.util.Map;

/** Runs Demo, and prints ThreadMXBean's dump through Jackson, as Spring Boot's endpoint does. */
public class JsonDump {
    public static void main(String[] arguments) throws Exception {
        new Thread(() -> { try { Demo.main(arguments); } catch (Exception e) { } }, "starter").start();
        Thread.sleep(1500);
        Object threads = ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
        System.out.print(new ObjectMapper().writeValueAsString(Map.of("threads", threads)));
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }
}
