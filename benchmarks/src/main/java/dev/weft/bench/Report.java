package dev.weft.bench;

import static java.util.stream.Collectors.joining;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload.Section;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Renders what was measured as Markdown. Each figure stands in exactly one of its tables. */
final class Report {
    static final String ABSENT = "-";

    private final Results results;

    Report(Results results) {
        this.results = results;
    }

    String oneCore() {
        return amounts(contender -> contender.cores() == 1 && !contender.isBare(), Report::isOfScheduler);
    }

    String twoCores() {
        return amounts(contender -> contender.cores() == 2, Report::isOfScheduler);
    }

    String bare() {
        return amounts(Contender::isBare, _ -> true);
    }

    String kit() {
        return amounts(_ -> true, row -> !isOfScheduler(row));
    }

    String runs() {
        var table = new Table(List.of("Measured on", "With", "Machine", "Software"));
        for (Run run : results.runs()) {
            table.add(
                    List.of(run.date(), "`" + run.command().replace("|", "\\|") + "`", run.machine(), run.software()));
        }
        return table.asText();
    }

    /** Names the machine, for a reader who does not see {@link #runs}. */
    String machine() {
        return results.runs().stream().map(Run::machine).distinct().collect(joining(" and "));
    }

    private static boolean isOfScheduler(Row row) {
        return row.workload().section() != Section.KIT;
    }

    private String amounts(Predicate<Contender> wantedContender, Predicate<Row> wantedRow) {
        List<Contender> wanted =
                Arrays.stream(Contender.values()).filter(wantedContender).toList();
        List<Row> rows = results.rows(wanted).stream().filter(wantedRow).toList();
        List<Contender> columns = wanted.stream()
                .filter(contender -> rows.stream().anyMatch(row -> results.shows(row, contender)))
                .toList();
        var header = new ArrayList<>(List.of("Workload", "Unit"));
        columns.forEach(contender -> header.add(contender.label()));
        var table = new Table(header);
        for (Row row : rows) {
            var cells = new ArrayList<>(List.of("`" + row.workload() + "`", row.unit()));
            columns.forEach(contender -> cells.add(amount(row, contender)));
            table.add(cells);
        }
        return table.asNumbers();
    }

    private String amount(Row row, Contender contender) {
        Optional<Figure> figure = results.figure(row, contender);
        return figure.map(Figure::asAmount).orElse(results.failed(row.workload(), contender) ? "failed" : ABSENT);
    }
}
