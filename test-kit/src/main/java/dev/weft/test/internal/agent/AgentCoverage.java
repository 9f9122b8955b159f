package dev.weft.test.internal.agent;

import dev.weft.test.internal.races.RaceSearch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Knows which classes lack probes, so that a search does not pass as if it had seen them. */
final class AgentCoverage implements RaceSearch.Coverage {
    /** Nearly every test calls these, and none is testing them. */
    private static final List<String> TOOLS = List.of(
            "org.junit.",
            "org.opentest4j.",
            "org.assertj.",
            "org.hamcrest.",
            "org.testng.",
            "org.mockito.",
            "org.slf4j.",
            "org.apache.logging.",
            "ch.qos.logback.",
            "kotlin.");

    private final UserClasses classes;
    private final Map<String, String> failures = new ConcurrentHashMap<>();

    AgentCoverage(UserClasses classes) {
        this.classes = classes;
    }

    /** Notes that one of the user's classes, or a part of it, was left as it is. */
    void failed(String className, String why) {
        failures.put(className, why);
    }

    @Override
    public boolean isUnseen(Class<?> type) {
        Class<?> home = homeOf(type);
        String name = home.getName();
        return failures.containsKey(name)
                || (TOOLS.stream().noneMatch(name::startsWith)
                        && classes.isLibrary(name.replace('.', '/'), home.getProtectionDomain()));
    }

    @Override
    public String whyUnseen(Class<?> type) {
        Class<?> home = homeOf(type);
        if (failures.get(home.getName()) instanceof String why) {
            return "races() cannot see all of " + home.getName() + ": " + why;
        }
        String where = home.getPackageName().isEmpty() ? home.getName() : home.getPackageName();
        return "races() cannot see into " + where + ", which comes from a jar. To test its code too, use "
                + Agent.flag() + "=" + where;
    }

    /** A lambda's code is in the class that made it. */
    private static Class<?> homeOf(Class<?> type) {
        return type.isHidden() ? type.getNestHost() : type;
    }
}
