package dev.weft.chan;

import dev.weft.Weft;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** See {@link Pipeline#lines(Reader)}. It splits the lines itself, so that it changes threads per read and not per line. */
final class LineStage extends Stage<String> {
    private final Reader source;
    private final char[] chunk = new char[8192];
    private @Nullable IOException readFailure;

    LineStage(Reader source) {
        super("lines");
        this.source = source;
    }

    @Override
    void feed() {
        var line = new StringBuilder();
        boolean afterReturn = false;
        for (int length = Weft.abandonable(this::read); length >= 0; length = Weft.abandonable(this::read)) {
            for (int i = 0; i < length; i++) {
                char next = chunk[i];
                if (next != '\n' && next != '\r') {
                    line.append(next);
                } else if (next == '\r' || !afterReturn) {
                    output.send(line.toString());
                    line.setLength(0);
                }
                afterReturn = next == '\r';
            }
        }
        if (readFailure != null) fail(readFailure);
        else if (!line.isEmpty()) output.send(line.toString());
    }

    /** It throws no IOException, which would be logged if the program closed the source under an abandoned read. */
    private int read() {
        try {
            return source.read(chunk);
        } catch (IOException e) {
            readFailure = e;
            return -1;
        }
    }

    /** What it has read ahead came from no channel, and is lost as a BufferedReader's would be. */
    @Override
    List<String> held() {
        return List.of();
    }
}
