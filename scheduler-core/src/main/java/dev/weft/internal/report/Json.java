package dev.weft.internal.report;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Writes JSON strings. They are pure ASCII, and safe inside an HTML script element too. */
public final class Json {
    private Json() {}

    /** Returns the text as a JSON string, or {@code null} for none. */
    public static String quote(@Nullable String text) {
        return quote(new StringBuilder(), text).toString();
    }

    /** Appends the text as a JSON string, or {@code null} for none. */
    public static StringBuilder quote(StringBuilder out, @Nullable String text) {
        if (text == null) return out.append("null");
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') out.append('\\').append(c);
            else if (c >= ' ' && c <= '~' && c != '<' && c != '>' && c != '&') out.append(c);
            else out.append("\\u").append(HexFormat.of().toHexDigits(c));
        }
        return out.append('"');
    }
}
