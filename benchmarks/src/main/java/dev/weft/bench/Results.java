package dev.weft.bench;

import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Everything that a run has measured. A cell that failed in any round has no figure. */
final class Results {
    private record Key(Workload workload, Contender contender) {
        Key(Cell cell) {
            this(cell.workload(), cell.contender());
        }
    }

    private final Map<Key, List<Result>> rounds = new HashMap<>();
    private final Set<Key> failures = new HashSet<>();

    void add(Cell cell, Result result) {
        rounds.computeIfAbsent(new Key(cell), _ -> new ArrayList<>()).add(result);
    }

    void fail(Cell cell) {
        rounds.put(new Key(cell), new ArrayList<>());
        failures.add(new Key(cell));
    }

    boolean failed(Workload workload, Contender contender) {
        return failures.contains(new Key(workload, contender));
    }

    int failures() {
        return failures.size();
    }

    List<Result> rounds(Workload workload, Contender contender) {
        return failed(workload, contender) ? List.of() : rounds.getOrDefault(new Key(workload, contender), List.of());
    }

    List<Workload> workloads(Section section) {
        return rounds.keySet().stream()
                .map(Key::workload)
                .filter(workload -> workload.section() == section)
                .distinct()
                .sorted()
                .toList();
    }

    List<Contender> contenders(Section section) {
        return rounds.keySet().stream()
                .filter(key -> key.workload().section() == section)
                .map(Key::contender)
                .distinct()
                .sorted()
                .toList();
    }

    Optional<Figure> figure(Workload workload, Contender contender) {
        List<Result> results = rounds(workload, contender);
        return results.isEmpty() ? Optional.empty() : Optional.of(Figure.of(results));
    }

    Optional<Figure> allocation(Workload workload, Contender contender) {
        List<Double> bytes = rounds(workload, contender).stream()
                .map(Result::allocatedBytes)
                .filter(Double::isFinite)
                .toList();
        return bytes.isEmpty() ? Optional.empty() : Optional.of(new Figure(bytes));
    }

    Optional<Figure> ratio(Workload workload, Contender contender, Contender rival) {
        return figure(workload, contender)
                .flatMap(ours -> figure(workload, rival)
                        .filter(theirs -> theirs.median() > 0)
                        .map(ours::over));
    }

    /** Empty unless the contender has a figure for every headline workload. */
    Optional<Figure> headlineMean(Contender contender) {
        List<Optional<Figure>> figures = Arrays.stream(Workload.values())
                .filter(workload -> workload.section() == Section.HEADLINE)
                .map(workload -> figure(workload, contender))
                .toList();
        return figures.stream().allMatch(Optional::isPresent)
                ? Optional.of(Figure.geometricMean(
                        figures.stream().map(Optional::orElseThrow).toList()))
                : Optional.empty();
    }
}
