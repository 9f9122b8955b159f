package dev.weft.test;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Explores a {@link WeftTest} method in place of JUnit's one call. It keeps no state, so tests may run in parallel. */
final class WeftExtension implements InvocationInterceptor, ExecutionCondition {
    /** JUnit finds a method that is both a test and a template twice, and only the template has the arguments. */
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        String id = context.getUniqueId();
        boolean plain = id.startsWith("/[method:", id.lastIndexOf("/["));
        return plain && isAnnotated(context.getTestMethod(), TestTemplate.class)
                ? ConditionEvaluationResult.disabled("It runs as a template instead")
                : ConditionEvaluationResult.enabled(null);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        explore(invocation, call, context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        explore(invocation, call, context);
    }

    private static void explore(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        // JUnit lets an invocation proceed only once.
        invocation.skip();
        Method method = call.getExecutable();
        Explorer.Options options =
                optionsOf(findAnnotation(method, WeftTest.class).orElseThrow());
        options.plan.test =
                FailureReport.selector(context.getRequiredTestClass().getName(), method.getName());
        List<Runnable> reset = fixtureCalls(context);
        if (!reset.isEmpty()) options.plan.reset = () -> reset.forEach(Runnable::run);
        Object target = call.getTarget().orElseThrow();
        Object[] arguments = call.getArguments().toArray();
        options.explore(() -> ReflectionSupport.invokeMethod(method, target, arguments));
    }

    private static Explorer.Options optionsOf(WeftTest test) {
        Explorer.Options options = Explorer.options().runs(test.runs()).stepLimit(test.stepLimit());
        if (test.preemptive()) options.preemptive();
        if (test.eagerTimers()) options.eagerTimers();
        if (test.jdkThreads()) options.jdkThreads();
        if (test.races()) options.races();
        for (WeftTest.Race race : test.ignoreRace()) options.ignoreRace(race.type(), race.field());
        if (test.allowLeftovers()) options.allowLeftovers();
        return options;
    }

    /** Returns the calls that tear the fixture down and set it up again, in JUnit's order. */
    private static List<Runnable> fixtureCalls(ExtensionContext context) {
        List<Object> outermostFirst = context.getRequiredTestInstances().getAllInstances();
        var calls = new ArrayList<Runnable>();
        for (Object instance : outermostFirst.reversed()) {
            calls.addAll(callsOf(AfterEach.class, HierarchyTraversalMode.BOTTOM_UP, instance, context));
        }
        for (Object instance : outermostFirst) {
            calls.addAll(callsOf(BeforeEach.class, HierarchyTraversalMode.TOP_DOWN, instance, context));
        }
        return calls;
    }

    private static List<Runnable> callsOf(
            Class<? extends Annotation> kind, HierarchyTraversalMode order, Object instance, ExtensionContext context) {
        return findAnnotatedMethods(instance.getClass(), kind, order).stream()
                .<Runnable>map(method -> () -> context.getExecutableInvoker().invoke(method, instance))
                .toList();
    }
}
