package dev.weft.internal.util;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Keeps users' names and exceptions from breaking a message. */
public final class Text {
    private static final Pattern WORD_BREAK = Pattern.compile("\\P{L}+|(?<=\\p{Ll})(?=\\p{Lu})");

    private Text() {}

    /** Returns the name in quotes, on one line, with Java's escapes for quotes and control characters. */
    public static String quote(String name) {
        return '"' + oneLine(name.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
    }

    /** Returns the text {@linkplain #encodable encodable}, with Java's escapes for control characters too. */
    public static String oneLine(String text) {
        return escape(text, true);
    }

    /** Returns the text with Java's escape for each lone surrogate, which a strict encoder would refuse to write. */
    public static String encodable(String text) {
        return escape(text, false);
    }

    /** Returns whether a name such as {@code tryLock} or {@code try lock} has a word, given in lower case. */
    public static boolean hasWord(String name, String word) {
        return Arrays.stream(WORD_BREAK.split(name)).anyMatch(word::equalsIgnoreCase);
    }

    /** Returns an exception's text, even if its own way to give that is broken. */
    public static String describe(Throwable failure) {
        try {
            return encodable(String.valueOf(failure.toString()));
        } catch (RuntimeException _) {
            return failure.getClass().getName();
        }
    }

    private static String escape(String text, boolean onOneLine) {
        var escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            if (isHalfAPair(c) || (onOneLine && breaksLayout(c))) escaped.append(escapeOf(c));
            else escaped.appendCodePoint(c);
            i += Character.charCount(c);
        }
        return escaped.toString();
    }

    private static String escapeOf(int c) {
        return switch (c) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> String.format("\\u%04x", c);
        };
    }

    private static boolean isHalfAPair(int codePoint) {
        return Character.getType(codePoint) == Character.SURROGATE;
    }

    private static boolean breaksLayout(int c) {
        boolean separatesOrReorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        return Character.isISOControl(c) || separatesOrReorders;
    }
}
