package dev.weft.test.internal.agent;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;

import dev.weft.internal.sim.JdkHooks;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Patches the JDK's clocks, chance, threads and pools to call {@link JdkHooks}. Every edit is listed in the constructor. */
final class JdkPatch {
    // A class that has loaded can change only its methods' code. An edit that finds nothing to change means that this
    // JDK differs, and the patch is then refused whole.

    private static final String JUC = "java.util.concurrent.";
    private static final String THREAD = "java.lang.Thread";
    private static final String VIRTUAL = "java.lang.VirtualThread";
    private static final String FUTURE = JUC + "CompletableFuture";
    private static final String POOL = JUC + "ThreadPoolExecutor";
    private static final String ANY_METHOD = "any method";

    /** A synchronous queue spins through a timeout that is shorter than this. */
    private static final Long SPIN_LIMIT_NANOS = 1024L;

    /** Those that read the clock to keep a timeout. Sockets and ForkJoinPool keep the real one. */
    static final List<String> CLOCK_READERS = List.of(
            "locks.AbstractQueuedSynchronizer",
            "locks.AbstractQueuedSynchronizer$ConditionObject",
            "locks.AbstractQueuedLongSynchronizer",
            "locks.AbstractQueuedLongSynchronizer$ConditionObject",
            "locks.LockSupport",
            "locks.StampedLock",
            "AbstractExecutorService",
            "CompletableFuture",
            "CompletableFuture$Signaller",
            "Exchanger",
            "ForkJoinTask",
            "FutureTask",
            "LinkedTransferQueue$DualNode",
            "Phaser$QNode",
            "ScheduledThreadPoolExecutor",
            "ScheduledThreadPoolExecutor$ScheduledFutureTask",
            "SubmissionPublisher$BufferedSubscription",
            "ThreadPerTaskExecutor");

    private sealed interface Edit {
        /** Returns the names of the methods that it applies to, with a bar between two. */
        String methods();
    }

    /** Code that goes ahead of a method's own. */
    private record Prologue(String methods, BiConsumer<CodeBuilder, MethodModel> code) implements Edit {}

    /** Code in place of some instructions. */
    private record Swap(String methods, Predicate<CodeElement> finds, BiConsumer<CodeBuilder, CodeElement> code)
            implements Edit {}

    private final Map<String, List<Edit>> edits = new LinkedHashMap<>();
    private final HookBridge hooks = new HookBridge();

    private JdkPatch() {
        patchClocks();
        patchChance();
        patchThreads();
        patchPools();
        patchFutures();
    }

    /** Applies the patch, and tells the scheduler whether that worked. */
    static void apply(Instrumentation instrumentation) {
        try {
            var patch = new JdkPatch();
            var classes = new ArrayList<ClassDefinition>();
            for (String name : patch.edits.keySet()) {
                classes.add(new ClassDefinition(Class.forName(name, false, null), patch.patched(name)));
            }
            patch.hooks.install();
            instrumentation.redefineClasses(classes.toArray(ClassDefinition[]::new));
            JdkHooks.notePatched();
        } catch (IOException
                | ReflectiveOperationException
                | UnmodifiableClassException
                | RuntimeException
                | LinkageError e) {
            // Throwing would end the JVM, and with it the tests that do without the patch.
            System.err.println("Weft's agent could not patch JDK " + Runtime.version() + ", so jdkThreads() will act as"
                    + " it does without the agent. Use JDK 25. The cause: " + e);
        }
    }

    private void patchClocks() {
        for (String reader : CLOCK_READERS) readsClock(JUC + reader, ANY_METHOD);
        readsClock(VIRTUAL, "sleepNanos");
        add(VIRTUAL, new Swap("sleepNanos", each -> isCall(each, "parkNanos"), (code, park) -> {
            hooks.call(code.iconst_1(), "sleeping").with(park);
            hooks.call(code.iconst_0(), "sleeping");
        }));
        readsClock(THREAD, "join");
        readsClock("java.util.Timer", ANY_METHOD);
        readsClock("java.util.TimerThread", ANY_METHOD);
        readsClock("java.util.Date", "<init>");
        readsClock("java.time.Clock$SystemClock", "millis");
        readsClock("java.time.Clock$SystemInstantSource", "millis");
        add("java.time.Clock", new Prologue("currentInstant", (code, _) -> {
            Label real = code.newLabel();
            hooks.call(code, "now")
                    .dup()
                    .ifnull(real)
                    .areturn()
                    .labelBinding(real)
                    .pop();
        }));
        add(VIRTUAL, new Prologue("parkOnCarrierThread", (code, _) -> {
            hooks.call(code.iload(1).aload(0).getfield(type(VIRTUAL), "timeout", CD_long), "beforePinnedPark");
        }));
        Predicate<CodeElement> isSpinLimit = each -> each instanceof ConstantInstruction constant
                && constant.constantValue().equals(SPIN_LIMIT_NANOS);
        add(JUC + "LinkedTransferQueue$DualNode", new Swap("await", isSpinLimit, (code, limit) -> {
            hooks.call(code.with(limit), "spinLimit");
        }));
    }

    private void readsClock(String type, String methods) {
        add(
                type,
                new Swap(
                        methods,
                        each -> isCall(each, "nanoTime") || isCall(each, "currentTimeMillis"),
                        (code, call) -> hooks.call(
                                code, ((InvokeInstruction) call).name().stringValue())));
    }

    private void patchChance() {
        add("java.util.Random", new Swap("<init>", each -> is(each, Opcode.LXOR), (code, seed) -> {
            hooks.call(code.with(seed), "randomLong");
        }));
        add(JUC + "ThreadLocalRandom", new Swap("nextSeed", each -> is(each, Opcode.LRETURN), (code, exit) -> {
            hooks.call(code, "randomLong").with(exit);
        }));
        add("java.lang.Math", new Swap("random", each -> is(each, Opcode.DRETURN), (code, exit) -> {
            hooks.call(code, "randomDouble").with(exit);
        }));
    }

    private void patchThreads() {
        add(THREAD, new Swap("start", each -> isCall(each, "start0"), (code, call) -> {
            Label real = code.newLabel();
            Label started = code.newLabel();
            hooks.call(code.dup(), "start").ifeq(real).pop().goto_(started);
            code.labelBinding(real).with(call).labelBinding(started);
        }));
        callsHook(THREAD, "<init>", "isDaemon", "inheritsDaemon");
        for (String method : List.of(
                "alive",
                "threadState",
                "join",
                "interrupt",
                "isInterrupted",
                "getStackTrace",
                "getContextClassLoader",
                "setContextClassLoader")) {
            add(THREAD, new Prologue(method, JdkPatch::passToStandIn));
        }
        add(JUC + "locks.LockSupport", new Prologue("unpark", (code, _) -> {
            hooks.call(code.aload(0), "unpark").astore(0);
        }));
        add(VIRTUAL, new Prologue("park|parkNanos|tryYield", (code, _) -> hooks.call(code, "beforeSwitch")));
    }

    /** The scheduler's StandIns keeps the link in this field. */
    private static void passToStandIn(CodeBuilder code, MethodModel method) {
        ClassDesc thread = type(THREAD);
        MethodTypeDesc shape = method.methodTypeSymbol();
        Label own = code.newLabel();
        code.aload(0).getfield(thread, "scopedValueBindings", CD_Object);
        code.dup().instanceOf(thread).ifeq(own).checkcast(thread);
        for (int i = 0; i < shape.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(shape.parameterType(i)), code.parameterSlot(i));
        }
        code.invokevirtual(thread, method.methodName().stringValue(), shape);
        code.return_(TypeKind.from(shape.returnType())).labelBinding(own).pop();
    }

    private void patchPools() {
        // A pool interrupts its workers in the order of this set, which must be the same in every run.
        ClassDesc ordered = type("java.util.LinkedHashSet");
        Predicate<CodeElement> makesSet = each -> (each instanceof NewObjectInstruction made
                        && made.className().name().equalsString("java/util/HashSet"))
                || (each instanceof InvokeInstruction call
                        && call.owner().name().equalsString("java/util/HashSet"));
        add(POOL, new Swap("<init>", makesSet, (code, each) -> {
            if (each instanceof InvokeInstruction call) code.invokespecial(ordered, "<init>", call.typeSymbol());
            else code.new_(ordered);
        }));
        add(POOL, new Swap("getTask", each -> isField(each, "workQueue"), (code, read) -> {
            hooks.call(code.with(read).aload(0), "beforeIdle");
        }));
        add(POOL, new Swap("<init>", each -> is(each, Opcode.RETURN), (code, exit) -> {
            hooks.call(code.aload(0), "poolMade").with(exit);
        }));
        Prologue usesPool = new Prologue("execute|delayedExecute", (code, _) -> hooks.call(code.aload(0), "poolUsed"));
        add(POOL, usesPool);
        add(JUC + "ScheduledThreadPoolExecutor", usesPool);
        // This executor keeps the threads that it starts, and each takes itself out as it ends.
        callsHook(JUC + "ThreadPerTaskExecutor$TaskRunner", "run", "currentThread", "currentThread");
        add(JUC + "ForkJoinPool$WorkQueue", new Prologue("push", (code, _) -> hooks.call(code.aload(2), "submit")));
    }

    private void patchFutures() {
        add(
                FUTURE,
                new Swap("supplyAsync|runAsync|defaultExecutor", each -> isField(each, "ASYNC_POOL"), (code, read) -> {
                    hooks.call(code.with(read), "asyncExecutor");
                }));
        add(FUTURE, new Prologue("arrangeTimeout", (code, _) -> {
            returnIfTrue(hooks.call(code.aload(0).lload(1).aload(3), "timeOut"));
        }));
        ClassDesc delayed = type(FUTURE + "$DelayedExecutor");
        add(FUTURE + "$DelayedExecutor", new Prologue("execute", (code, _) -> {
            code.aload(0).getfield(delayed, "nanoDelay", CD_long);
            code.aload(0).getfield(delayed, "executor", type(JUC + "Executor"));
            returnIfTrue(hooks.call(code.aload(1), "delay"));
        }));
    }

    private static void returnIfTrue(CodeBuilder code) {
        code.ifThen(CodeBuilder::return_);
    }

    private void callsHook(String type, String methods, String callee, String hook) {
        add(type, new Swap(methods, each -> isCall(each, callee), (code, _) -> hooks.call(code, hook)));
    }

    private void add(String type, Edit edit) {
        edits.computeIfAbsent(type, _ -> new ArrayList<>()).add(edit);
    }

    private static ClassDesc type(String name) {
        return ClassDesc.of(name);
    }

    private static boolean is(CodeElement element, Opcode opcode) {
        return element instanceof Instruction instruction && instruction.opcode() == opcode;
    }

    private static boolean isCall(CodeElement element, String name) {
        return element instanceof InvokeInstruction call && call.name().equalsString(name);
    }

    private static boolean isField(CodeElement element, String name) {
        return element instanceof FieldInstruction read
                && (read.opcode() == Opcode.GETFIELD || read.opcode() == Opcode.GETSTATIC)
                && read.name().equalsString(name);
    }

    private byte[] patched(String name) throws IOException {
        ClassModel model;
        try (InputStream file = Object.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
            model = ClassFile.of().parse(Objects.requireNonNull(file, name).readAllBytes());
        }
        List<Edit> wanted = Objects.requireNonNull(edits.get(name));
        Set<Edit> unused = new HashSet<>(wanted);
        byte[] bytes = ClassFile.of().transformClass(model, (type, member) -> {
            List<Edit> due = member instanceof MethodModel method
                    ? wanted.stream().filter(edit -> applies(edit, method)).toList()
                    : List.of();
            due.forEach(unused::remove);
            if (due.isEmpty()) {
                type.with(member);
                return;
            }
            var method = (MethodModel) member;
            type.transformMethod(method, (out, part) -> {
                if (part instanceof CodeModel original) out.withCode(code -> write(code, method, original, due));
                else out.with(part);
            });
        });
        if (!unused.isEmpty()) {
            throw new IllegalStateException(
                    name + " has changed in " + unused.iterator().next().methods());
        }
        return bytes;
    }

    private static boolean applies(Edit edit, MethodModel method) {
        String names = edit.methods();
        if (!names.equals(ANY_METHOD)
                && !List.of(names.split("\\|", -1)).contains(method.methodName().stringValue())) {
            return false;
        }
        return method.code()
                .filter(code ->
                        !(edit instanceof Swap swap) || code.elementStream().anyMatch(swap.finds()))
                .isPresent();
    }

    private static void write(CodeBuilder code, MethodModel method, CodeModel original, List<Edit> due) {
        for (Edit edit : due) {
            if (edit instanceof Prologue prologue) prologue.code().accept(code, method);
        }
        for (CodeElement element : original) {
            Edit match = due.stream()
                    .filter(edit -> edit instanceof Swap swap && swap.finds().test(element))
                    .findFirst()
                    .orElse(null);
            if (match instanceof Swap swap) swap.code().accept(code, element);
            else code.with(element);
        }
    }
}
