package dev.weft.bench;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The cells that one or more runs have measured. A cell that failed in any round has no figure. */
final class Results {
    /** One cell's result in each round, or none if it failed. */
    record Entry(Workload workload, Contender contender, Run run, List<Result> rounds) {
        boolean failed() {
            return rounds.isEmpty();
        }
    }

    private record Key(Workload workload, Contender contender) {}

    private final Map<Key, Entry> entries = new LinkedHashMap<>();

    /** Adds a round to a cell that has not failed. */
    void add(Workload workload, Contender contender, Run run, Result result) {
        var rounds = new ArrayList<>(rounds(workload, contender));
        rounds.add(result);
        put(new Entry(workload, contender, run, rounds));
    }

    void fail(Workload workload, Contender contender, Run run) {
        put(new Entry(workload, contender, run, List.of()));
    }

    /** Replaces whatever was known of the entry's cell. */
    void put(Entry entry) {
        entries.put(new Key(entry.workload(), entry.contender()), entry);
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    /** The runs that still have a cell here. */
    List<Run> runs() {
        return entries().stream().map(Entry::run).distinct().toList();
    }

    boolean has(Workload workload, Contender contender) {
        return entries.containsKey(new Key(workload, contender));
    }

    boolean failed(Workload workload, Contender contender) {
        return has(workload, contender) && rounds(workload, contender).isEmpty();
    }

    private List<Result> rounds(Workload workload, Contender contender) {
        Entry entry = entries.get(new Key(workload, contender));
        return entry == null ? List.of() : entry.rounds();
    }

    /** The rows in which any of the contenders has a figure, or has failed. */
    List<Row> rows(List<Contender> contenders) {
        return Arrays.stream(Workload.values())
                .flatMap(workload -> Arrays.stream(Row.Quantity.values()).map(quantity -> new Row(workload, quantity)))
                .filter(row -> contenders.stream().anyMatch(contender -> shows(row, contender)))
                .toList();
    }

    boolean shows(Row row, Contender contender) {
        return row.quantity() == Row.Quantity.AMOUNT
                ? has(row.workload(), contender)
                : figure(row, contender).isPresent();
    }

    Optional<Figure> figure(Row row, Contender contender) {
        List<Double> samples = rounds(row.workload(), contender).stream()
                .map(row::in)
                .filter(Double::isFinite)
                .toList();
        return samples.isEmpty() ? Optional.empty() : Optional.of(new Figure(samples));
    }

    Optional<Figure> ratio(Row row, Contender contender, Contender rival) {
        return figure(row, contender)
                .flatMap(ours ->
                        figure(row, rival).filter(theirs -> theirs.median() > 0).map(ours::over));
    }

    /** The ratios in those headline workloads that both have a figure for. */
    List<Figure> headlineRatios(Contender contender, Contender rival) {
        return Section.HEADLINE.workloads().stream()
                .flatMap(workload -> ratio(Row.of(workload), contender, rival).stream())
                .toList();
    }

    /** Empty unless the contender has a figure for every headline workload. */
    Optional<Figure> headlineMean(Contender contender) {
        List<Workload> all = Section.HEADLINE.workloads();
        List<Figure> figures = all.stream()
                .flatMap(workload -> figure(Row.of(workload), contender).stream())
                .toList();
        return figures.size() == all.size() ? Optional.of(Figure.geometricMean(figures)) : Optional.empty();
    }
}
