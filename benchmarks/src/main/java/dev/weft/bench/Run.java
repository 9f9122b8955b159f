package dev.weft.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** When, how and on what some cells were measured. No component holds a tab or a line break. */
record Run(String date, String command, String machine, String software) {
    static Run now(List<String> arguments, String software) throws IOException {
        String command = arguments.stream().map(argument -> " " + argument).collect(joining("", "./weft bench", ""));
        return new Run(LocalDate.now(ZoneOffset.UTC).toString(), command.replaceAll("\\s", " "), here(), software);
    }

    /** Describes this machine. */
    static String here() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        List<String> lines = Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.of();
        String processor = lines.stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        return "%s cores of %s, %s"
                .formatted(Runtime.getRuntime().availableProcessors(), processor, System.getProperty("os.name"));
    }
}
