package dev.weft.internal.report;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.internal.util.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A snapshot's wait-for graph in DOT: tasks are boxes, primitives are ellipses, and cycles are red. */
final class DotReport {
    /** Graphviz refuses very long strings. */
    private static final int LONGEST_LINE = 200;

    private static final String DASHED_BOX = "shape=box, style=dashed, ";

    private final StringBuilder out = new StringBuilder();
    private final Set<String> written = new HashSet<>();
    private final Set<String> inCycles = new HashSet<>();

    private DotReport() {}

    static String of(Snapshot snapshot) {
        var report = new DotReport();
        WaitGraph.wholeCycles(snapshot).forEach(report::mark);
        report.write(snapshot);
        return report.out.toString();
    }

    private void mark(List<Snapshot.Step> cycle) {
        String previous = id(cycle.getLast().waitsFor());
        for (Snapshot.Step step : cycle) {
            String task = id(step.task());
            String primitive = id(step.waitsFor());
            inCycles.addAll(List.of(task, primitive, edge(previous, task), edge(task, primitive)));
            previous = primitive;
        }
    }

    private void write(Snapshot snapshot) {
        out.append("digraph waits {\n");
        statement("graph", "labelloc=t, ", "Scheduler " + Text.quote(snapshot.schedulerName()));
        List<TaskInfo> tasks = WaitGraph.withOutsiders(snapshot);
        for (TaskInfo task : tasks) {
            String shape = Phrases.isOutsider(task) ? DASHED_BOX : "shape=box, ";
            statement(id(task), shape, Phrases.label(task), Phrases.doing(task, false));
        }
        Set<String> described = new HashSet<>();
        for (TaskInfo task : tasks) {
            for (WaitInfo wait : task.waits()) {
                if (described.add(id(wait) + wait.operation())) describe(wait);
                statement(edge(id(task), id(wait)), "", wait.operation());
            }
        }
        out.append("}\n");
    }

    private void describe(WaitInfo wait) {
        statement(id(wait), "", wait.primitive(), String.join(", ", wait.details()));
        for (WaitInfo.Blocker blocker : wait.blockers()) {
            String id = id(Records.BlockerRecord.idOf(blocker));
            statement(id, DASHED_BOX, blocker.label(), blocker.hasEnded() ? "has ended" : "");
            String relation = blocker.holds() ? blocker.role() + " by" : "promised to the " + blocker.role();
            statement(edge(id(wait), id), "", relation);
        }
    }

    /** Writes a node or an edge, unless it has been written. */
    private void statement(String subject, String attributes, String... lines) {
        if (!written.add(subject)) return;
        out.append("  ").append(subject).append(" [").append(attributes);
        if (inCycles.contains(subject)) out.append("color=red, penwidth=2, ");
        out.append("label=\"");
        for (String line : lines) {
            if (!line.isEmpty()) out.append(escape(line)).append("\\n");
        }
        out.append("\"];\n");
    }

    /** Graphviz expands backslash escapes and HTML entities even in a plain label. */
    private static String escape(String line) {
        boolean tooLong = line.codePointCount(0, line.length()) > LONGEST_LINE;
        return Text.oneLine(tooLong ? line.substring(0, line.offsetByCodePoints(0, LONGEST_LINE)) + "..." : line)
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("&", "&amp;");
    }

    private static String edge(String from, String to) {
        return from + " -> " + to;
    }

    private static String id(TaskInfo task) {
        return id(task.id());
    }

    private static String id(long task) {
        return task < 0 ? "o" + (-1 - task) : "t" + task;
    }

    private static String id(WaitInfo wait) {
        return "p" + wait.primitiveId();
    }
}
