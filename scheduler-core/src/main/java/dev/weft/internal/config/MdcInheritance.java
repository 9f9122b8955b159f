package dev.weft.internal.config;

import java.util.Map;
import org.slf4j.MDC;

/** The decorator that gives each piece of work a copy of its spawner's MDC. */
public final class MdcInheritance {
    private MdcInheritance() {}

    /** In the spawner. */
    public static Runnable wrap(Runnable work) {
        Map<String, String> entries = MDC.getCopyOfContextMap();
        if (entries == null || entries.isEmpty()) return work;
        // The old MDC is not restored: no other work sees this thread's locals, and onFailure should see the entries.
        return () -> {
            MDC.setContextMap(entries);
            work.run();
        };
    }
}
