package dev.weft.test.internal.agent;

import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which classes are the user's: those in a folder, in a source file or in a jar that the build has just made,
 * and those in the packages that the agent was given. Names are internal ones, with slashes.
 */
final class UserClasses {
    private static final String WEFT = "dev/weft/";
    private static final Pattern PACKAGE =
            Pattern.compile("(\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*/)+");

    /** Maven and Gradle hand the other modules of a build to its tests as jars in these folders. */
    private static final Pattern BUILT_HERE = Pattern.compile(".*/(target|build/libs)/[^/]+\\.jar|.*\\.java");

    private final List<String> included = new CopyOnWriteArrayList<>();
    private final List<String> weftsOwn = Stream.of("Weft", "chan/Chan", "test/Explorer")
            .map(name -> ClassLoader.getSystemResource(WEFT + name + ".class"))
            .filter(Objects::nonNull)
            .map(URL::toString)
            .toList();

    /** Takes the agent's argument: packages or classes, each of which may end in a star. */
    void include(@Nullable String packages) {
        if (packages == null) return;
        for (String typed : packages.split("[,;:\\s\"']+", -1)) {
            if (typed.isEmpty()) continue;
            String prefix = typed.replace('.', '/').replaceFirst("/*\\**$", "") + "/";
            if (!PACKAGE.matcher(prefix).matches()) {
                throw new Agent.BadSetUp("Weft's agent takes the packages to rewrite, as in " + Agent.flag()
                        + "=com.acme,org.example.cache, and \"" + typed + "\" is not one.");
            }
            included.add(prefix);
        }
    }

    boolean contains(String name, @Nullable ProtectionDomain domain) {
        if (!(locationOf(name, domain) instanceof URL location)) return false;
        if (isWefts(name, location)) {
            // A program in Weft's own namespace may share a jar with it, as the benchmarks do.
            return included.stream().anyMatch(prefix -> prefix.length() > WEFT.length() && covers(prefix, name));
        }
        return isFolder(location)
                || BUILT_HERE.matcher(location.getPath()).matches()
                || included.stream().anyMatch(prefix -> covers(prefix, name));
    }

    /** Returns whether the class would be the user's if the agent were given its package. */
    boolean isLibrary(String name, @Nullable ProtectionDomain domain) {
        return locationOf(name, domain) instanceof URL location && !isWefts(name, location) && !contains(name, domain);
    }

    /** Returns null for a class of the JDK's, and for one that has no file. */
    private static @Nullable URL locationOf(String name, @Nullable ProtectionDomain domain) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null || location.getProtocol().equals("jrt") || isGenerated(name, location)
                ? null
                : location;
    }

    private boolean isWefts(String name, URL location) {
        return name.startsWith(WEFT) && weftsOwn.stream().anyMatch(url -> url.contains(location.getPath()));
    }

    private static boolean covers(String prefix, String name) {
        return (name.replace('$', '/') + "/").startsWith(prefix.replace('$', '/'));
    }

    private static boolean isFolder(URL location) {
        return location.getProtocol().equals("file") && location.getPath().endsWith("/");
    }

    /** A mock or a proxy borrows the location of the class that it extends, and its caches race harmlessly. */
    private static boolean isGenerated(String name, URL location) {
        if (!isFolder(location)) return name.contains("$MockitoMock$") || name.contains("CGLIB$$");
        try {
            return !Files.exists(Path.of(location.toURI()).resolve(name + ".class"));
        } catch (URISyntaxException | IllegalArgumentException _) {
            return false;
        }
    }
}
