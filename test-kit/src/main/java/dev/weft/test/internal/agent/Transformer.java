package dev.weft.test.internal.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hands each of the user's classes to the {@link Rewriter} as it loads, and lets it reach this package. */
final class Transformer implements ClassFileTransformer {
    private static final Module KIT = Transformer.class.getModule();
    private static final String PACKAGE = Transformer.class.getPackageName();

    final UserClasses classes;
    final AgentCoverage coverage;
    private final Instrumentation instrumentation;

    Transformer(Instrumentation instrumentation, UserClasses classes) {
        this.instrumentation = instrumentation;
        this.classes = classes;
        this.coverage = new AgentCoverage(classes);
    }

    @Override
    public byte @Nullable [] transform(
            Module module,
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        // Rewriting needs the kit's internal classes, which must therefore load without a decision.
        if (loader == null || name == null || name.startsWith("dev/weft/test/internal/")) return null;
        String className = name.replace('/', '.');
        try {
            if (!classes.contains(name, domain)) return redirectIfLibrary(module, loader, name, domain, bytes);
            if (!seesThisKit(loader)) {
                coverage.failed(className, "its class loader does not reach the agent's jar");
                return null;
            }
            var rewriter = new Rewriter(loader, bytes);
            byte[] rewritten = rewriter.rewrite();
            if (!rewriter.methodsLeftOut().isEmpty()) {
                coverage.failed(
                        className, "there is no room for probes in " + rewriter.methodsLeftOut() + ". Split it");
            }
            connect(module);
            return rewritten;
        } catch (RuntimeException | LinkageError e) {
            // The JVM would swallow it, and a logger might be the very class that is loading.
            System.err.println("Weft's agent could not rewrite " + className + ": " + e);
            coverage.failed(className, "the agent failed with " + e);
            return null;
        }
    }

    private byte @Nullable [] redirectIfLibrary(
            Module module, ClassLoader loader, String name, @Nullable ProtectionDomain domain, byte[] bytes) {
        if (!LibraryRewriter.mayBeNeededBy(bytes) || !classes.isLibrary(name, domain) || !seesThisKit(loader))
            return null;
        byte[] rewritten = LibraryRewriter.rewrite(bytes);
        connect(module);
        return rewritten;
    }

    private static boolean seesThisKit(ClassLoader loader) {
        try {
            return Class.forName(Agent.class.getName(), false, loader) == Agent.class;
        } catch (ClassNotFoundException _) {
            return false;
        }
    }

    private void connect(Module user) {
        if (!user.canRead(KIT)) {
            instrumentation.redefineModule(user, Set.of(KIT), Map.of(), Map.of(), Set.of(), Map.of());
        }
        if (!KIT.isExported(PACKAGE, user)) {
            instrumentation.redefineModule(KIT, Set.of(), Map.of(PACKAGE, Set.of(user)), Map.of(), Set.of(), Map.of());
        }
    }
}
