package dev.weft.bench;

import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Draws the headline results as SVG: a panel of bars for the geometric mean, and one for each workload. */
final class Chart {
    private static final int COLUMNS = 3;
    private static final int LABEL_WIDTH = 150;
    private static final int PANEL_WIDTH = 250;
    private static final int LONGEST_BAR = 180;
    private static final int ROW_HEIGHT = 17;
    private static final int HEADER_HEIGHT = 56;
    /** A bar is cut at this multiple of its panel's median, or one slow contender would flatten the rest. */
    private static final double CUT = 2.5;

    private final StringBuilder svg = new StringBuilder();
    private final List<Contender> contenders;
    private final int panelHeight;
    private int panels;

    private Chart(List<Contender> contenders) {
        this.contenders = contenders;
        this.panelHeight = ROW_HEIGHT * contenders.size() + 40;
    }

    static String of(Results results) {
        List<Workload> workloads = Section.HEADLINE.workloads();
        var chart = new Chart(Arrays.stream(Contender.values())
                .filter(contender -> !contender.isBare())
                .filter(contender -> workloads.stream().anyMatch(workload -> results.has(workload, contender)))
                .toList());
        chart.panel("geometric mean of all eight", results::headlineMean);
        for (Workload workload : workloads) {
            chart.panel(workload.toString(), contender -> results.figure(Row.of(workload), contender));
        }
        return chart.document();
    }

    private String document() {
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" \
                font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
                <rect width="%1$s" height="%2$s" fill="#ffffff"/>
                <text x="12" y="24" font-size="16" font-weight="bold">Nanoseconds per operation: shorter is faster</text>
                <text x="12" y="42" fill="#59636e">Each panel has its own scale. A broken bar runs past it.</text>
                %3$s</svg>
                """.formatted(
                LABEL_WIDTH + COLUMNS * PANEL_WIDTH, HEADER_HEIGHT + Math.ceilDiv(panels, COLUMNS) * panelHeight, svg);
    }

    private void panel(String title, Function<Contender, Optional<Figure>> figures) {
        List<Double> values = contenders.stream()
                .flatMap(contender -> figures.apply(contender).stream())
                .map(Figure::median)
                .sorted()
                .toList();
        if (values.isEmpty()) {
            return;
        }
        double scale = Math.min(values.getLast(), CUT * new Figure(values).median());
        int x = LABEL_WIDTH + panels % COLUMNS * PANEL_WIDTH;
        int y = HEADER_HEIGHT + panels / COLUMNS * panelHeight + 16;
        svg.append("<text x=\"%s\" y=\"%s\" font-size=\"13\" font-weight=\"bold\">%s</text>\n".formatted(x, y, title));
        for (Contender contender : contenders) {
            y += ROW_HEIGHT;
            if (panels % COLUMNS == 0) {
                text(x - 8, y, "end", contender.label());
            }
            Optional<Figure> figure = figures.apply(contender);
            if (figure.isEmpty()) {
                text(x, y, "start", "-");
                continue;
            }
            double share = figure.get().median() / scale;
            int length = (int) Math.ceil(LONGEST_BAR * Math.min(1, share));
            bar(x, y, length, contender.isWeft() ? "#0969da" : "#afb8c1");
            if (share > 1) {
                bar(x + length - 14, y, 4, "#ffffff");
            }
            text(x + length + 5, y, "start", figure.get().asAmount());
        }
        panels++;
    }

    private void bar(int x, int baseline, int length, String colour) {
        svg.append("<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"12\" fill=\"%s\"/>\n"
                .formatted(x, baseline - 10, length, colour));
    }

    private void text(int x, int baseline, String anchor, String text) {
        svg.append("<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>\n".formatted(x, baseline, anchor, text));
    }
}
