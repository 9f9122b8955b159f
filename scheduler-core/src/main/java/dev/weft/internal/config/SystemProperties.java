package dev.weft.internal.config;

import dev.weft.internal.util.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Reads Weft's system properties, and refuses a wrong value with a message that gives the right ones. */
public final class SystemProperties {
    private SystemProperties() {}

    /**
     * Returns a number above zero with at most so many digits.
     *
     * @param what the words after "a number of"
     */
    public static long number(String property, String what, int digits, long ifUnset) {
        String wanted = System.getProperty(property);
        if (wanted == null) return ifUnset;
        if (wanted.strip().matches("0*[1-9][0-9]{0," + (digits - 1) + "}")) return Long.parseLong(wanted.strip());
        throw new IllegalArgumentException("-D" + property + " must be a number of " + what + ", not "
                + Text.quote(wanted) + ". Leave it out for " + ifUnset + ".");
    }

    /**
     * Returns the constant that is named, in any letter case.
     *
     * @param what the word after "Unknown"
     */
    static <E extends Enum<E>> E choice(String property, String what, E ifUnset) {
        String wanted = System.getProperty(property, ifUnset.name());
        try {
            return Enum.valueOf(ifUnset.getDeclaringClass(), wanted.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException _) {
            List<String> names = Arrays.stream(ifUnset.getDeclaringClass().getEnumConstants())
                    .map(each -> each.name().toLowerCase(Locale.ROOT))
                    .toList();
            throw new IllegalArgumentException(
                    "Unknown " + what + " " + Text.quote(wanted) + " in -D" + property + ". Use "
                            + String.join(", ", names.subList(0, names.size() - 1)) + " or " + names.getLast() + ".");
        }
    }
}
