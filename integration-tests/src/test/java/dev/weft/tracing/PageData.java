package dev.weft.tracing;

import com.google.gson.annotations.SerializedName;
import java.nio.file.Path;
import java.util.List;

/** The data of a trace's page, as a user's script would read it. A member that was left out is null or false. */
record PageData(
        String format,
        int version,
        String scheduler,
        String backend,
        String clock,
        int events,
        long dropped,
        String ending,
        String message,
        List<Wait> waits,
        List<List<Step>> cycles,
        Integer stop,
        List<Lane> tasks,
        List<Wake> wakes,
        List<String> texts,
        List<List<String>> primitives,
        List<Long> times) {
    record Wait(String operation, String primitive, List<Waiter> waiters, List<Blocker> blockers) {}

    record Waiter(long task, String site) {}

    record Blocker(String name, Long task, boolean holds) {}

    /** A record cannot have a component called wait. */
    record Step(long task, @SerializedName("wait") int waitIndex) {}

    record Lane(long id, String name, List<Span> spans, List<Mark> marks) {
        List<Span> waits() {
            return spans.stream().filter(span -> span.state().equals("waiting")).toList();
        }

        List<String> states() {
            return spans.stream().map(Span::state).toList();
        }
    }

    record Span(String state, int from, int to, Integer text, String outcome, Integer wake) {}

    record Mark(int step, int text, boolean failure) {}

    record Wake(int step, long task, Long by, Integer text, boolean spawn) {}

    static PageData of(Path page) {
        return TraceFiles.JSON.fromJson(TraceFiles.dataOfPage(page), PageData.class);
    }

    Lane task(String name) {
        return tasks.stream()
                .filter(task -> task.name().equals(name))
                .findAny()
                .orElseThrow(() -> new AssertionError("there is no lane for " + name));
    }

    String textOf(Span span) {
        return texts.get(span.text());
    }

    List<String> marksOf(String task) {
        return task(task).marks().stream().map(mark -> texts.get(mark.text())).toList();
    }

    Wake wakeAt(int step) {
        return wakes.stream().filter(wake -> wake.step() == step).findAny().orElseThrow();
    }

    long nanosOf(Span span) {
        return times.get(span.to()) - times.get(span.from());
    }
}
