package dev.weft.test;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** The calls of a test's {@code @AfterEach} and {@code @BeforeEach} methods, each list in JUnit's order. */
record Fixture(List<Runnable> tearDowns, List<Runnable> setUps) {
    /** Returns calls that pass through no interceptor. */
    static Fixture withoutInterceptors(ExtensionContext context) {
        List<Object> outermostFirst = context.getRequiredTestInstances().getAllInstances();
        return new Fixture(
                callsOf(AfterEach.class, HierarchyTraversalMode.BOTTOM_UP, outermostFirst.reversed(), context),
                callsOf(BeforeEach.class, HierarchyTraversalMode.TOP_DOWN, outermostFirst, context));
    }

    private static List<Runnable> callsOf(
            Class<? extends Annotation> kind,
            HierarchyTraversalMode order,
            List<Object> instances,
            ExtensionContext context) {
        var calls = new ArrayList<Runnable>();
        for (Object instance : instances) {
            for (var method : findAnnotatedMethods(instance.getClass(), kind, order)) {
                calls.add(() -> context.getExecutableInvoker().invoke(method, instance));
            }
        }
        return calls;
    }

    boolean isEmpty() {
        return tearDowns.isEmpty() && setUps.isEmpty();
    }

    /** If a call fails, so does the test, and JUnit then makes every tear-down call itself. */
    void reset() {
        tearDowns.forEach(Runnable::run);
        setUps.forEach(Runnable::run);
    }
}
