package dev.weft.internal.runtime;

/** Keeps users' names and exceptions from breaking a message. */
public final class Text {
    private Text() {}

    /** Returns the name in quotes, on one line, with Java's escapes for quotes and control characters. */
    public static String quote(String name) {
        return '"' + oneLine(name.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
    }

    /** Returns the text with Java's escapes for line breaks and other control characters. */
    public static String oneLine(String text) {
        var line = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> line.append("\\n");
                case '\r' -> line.append("\\r");
                case '\t' -> line.append("\\t");
                default -> {
                    if (breaksLayout(c)) line.append(String.format("\\u%04x", (int) c));
                    else line.append(c);
                }
            }
        }
        return line.toString();
    }

    /** Returns an exception's text, even if its own way to give that is broken. */
    public static String describe(Throwable failure) {
        try {
            return String.valueOf(failure.toString());
        } catch (RuntimeException _) {
            return failure.getClass().getName();
        }
    }

    private static boolean breaksLayout(char c) {
        boolean separatesOrReorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        return Character.isISOControl(c) || separatesOrReorders;
    }
}
