package dev.weft.test;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The extensions of one test, as JUnit's engine keeps them. JUnit's API neither lists a test's interceptors nor calls
 * them twice, so every reliance on the engine's internals stands here.
 */
final class JupiterRegistry {
    private static final String PACKAGE = "org.junit.jupiter.engine.execution";

    /** What a user can do if {@link #of} finds none. */
    static final String HOW_TO_OPEN = "use JUnit 5.11 or later, and on the module path add"
            + " --add-opens=org.junit.jupiter.engine/" + PACKAGE + "=dev.weft.test"
            + " --add-opens=org.junit.jupiter.engine/org.junit.jupiter.engine.extension=dev.weft.test";

    private final List<InvocationInterceptor> interceptors = new ArrayList<>();
    private final Fixture fixture;

    private JupiterRegistry(ExtensionContext context) throws ReflectiveOperationException {
        Object invoker = context.getExecutableInvoker();
        Field field = invoker.getClass().getDeclaredField("extensionRegistry");
        if (!field.trySetAccessible()) throw new IllegalAccessException(PACKAGE + " is not open");
        Object registry = field.get(invoker);
        for (Object each : extensions(field.getType(), registry, InvocationInterceptor.class)) {
            interceptors.add((InvocationInterceptor) each);
        }
        fixture = new Fixture(
                calls("AfterEachMethod", field.getType(), registry, context).reversed(),
                calls("BeforeEachMethod", field.getType(), registry, context));
    }

    /** Returns null if this engine does not show the extensions of the test that the interceptor is part of. */
    static @Nullable JupiterRegistry of(ExtensionContext context, InvocationInterceptor own) {
        try {
            var registry = new JupiterRegistry(context);
            // Before JUnit 5.11 it is the class's registry, without what the method declares.
            return registry.interceptors.contains(own) ? registry : null;
        } catch (ReflectiveOperationException _) {
            return null;
        }
    }

    private static List<?> extensions(Class<?> registryType, Object registry, Class<?> kind)
            throws ReflectiveOperationException {
        return (List<?>) registryType.getMethod("getExtensions", Class.class).invoke(registry, kind);
    }

    /** The engine wraps each fixture method in an adapter, which resolves its parameters and calls the interceptors. */
    private static List<Runnable> calls(String kind, Class<?> registryType, Object registry, ExtensionContext context)
            throws ReflectiveOperationException {
        Class<?> adapterType = Class.forName(PACKAGE + "." + kind + "Adapter", false, registryType.getClassLoader());
        var invoke = adapterType.getMethod("invoke" + kind, ExtensionContext.class, registryType);
        // JUnit's reflection unwraps what a fixture throws, but on the module path it has no access of its own.
        invoke.setAccessible(true);
        var calls = new ArrayList<Runnable>();
        for (Object adapter : extensions(registryType, registry, adapterType)) {
            calls.add(() -> ReflectionSupport.invokeMethod(invoke, adapter, context, registry));
        }
        return calls;
    }

    /** Returns the interceptors that JUnit would call inside this one, outermost first. */
    List<InvocationInterceptor> inside(InvocationInterceptor own) {
        return interceptors.subList(interceptors.indexOf(own) + 1, interceptors.size());
    }

    Fixture fixture() {
        return fixture;
    }

    /** Needs no access: returns whether the invocation leads straight to the method, through no other interceptor. */
    static boolean isInnermost(Invocation<?> invocation) {
        return invocation.getClass().getName().equals(PACKAGE + ".InvocationInterceptorChain$ValidatingInvocation");
    }

    /** Needs no access: in a test method's interceptor, returns whether one that is not JUnit's own has called it. */
    static boolean isCalledByAnotherInterceptor() {
        return StackWalker.getInstance()
                        .walk(frames -> frames.filter(
                                        frame -> frame.getMethodName().matches("interceptTest(Template)?Method")
                                                && !frame.getClassName().startsWith("org.junit.jupiter.engine."))
                                .count())
                > 1;
    }
}
