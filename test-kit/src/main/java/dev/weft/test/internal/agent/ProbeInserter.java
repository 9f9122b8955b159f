package dev.weft.test.internal.agent;

import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_MethodType;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_Throwable;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import dev.weft.test.internal.races.Site;
import dev.weft.test.internal.races.Site.Kind;
import dev.weft.test.internal.races.Site.Member;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.ObjectVerificationTypeInfo;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts calls to {@link Probes} into one method. */
final class ProbeInserter implements CodeTransform {
    // An object or an array stays on the stack while its probe runs, so a NullPointerException still names its source.
    // No probe stands between a monitor's instruction and the handler that releases it, or inside that handler's own
    // range: the JIT would refuse the method.
    private static final ClassDesc PROBES = ClassDesc.of(Probes.class.getName());
    private static final DirectMethodHandleDesc LINK_REFERENCE = ConstantDescs.ofCallsiteBootstrap(
            ClassDesc.of(MethodReferences.class.getName()),
            "link",
            CD_CallSite,
            CD_MethodType,
            CD_MethodHandle,
            CD_MethodType,
            CD_int,
            CD_int);
    private static final ClassDesc WAIT_NODE = ClassDesc.of("dev.weft.spi.WaitNode");
    private static final ClassDesc CLOCK = ClassDesc.of("dev.weft.spi.SchedulerClock");
    private static final Member NO_MEMBER = new Member("", "", "");

    /** The classes whose objects never change, and are called all the time. */
    private static final Pattern VALUES = Pattern.compile("\\[.*|java/(time|math|util/stream)/.*|java/util/Optional.*"
            + "|java/lang/(String|Class|Integer|Long|Double|Float|Short|Byte|Character|Boolean)");

    private static final Set<String> JDK_STATICS = Set.of("java/lang/Thread", "java/util/concurrent/locks/LockSupport");
    private static final Pattern KEYED =
            Pattern.compile("get(OrDefault)?|set|put(IfAbsent)?|merge|compute.*|replace|remove");

    private final Rewriter type;
    private final MethodModel method;
    private final CodeModel code;
    private final List<StackMapFrameInfo> frames;
    private final String name;
    private final boolean locks;
    private final boolean muted;
    private final CoverageCounters counters = new CoverageCounters();
    private final Map<TypeKind, List<Integer>> spares = new EnumMap<>(TypeKind.class);
    private @Nullable Label start;
    private int line = -1;
    private int sites;
    private boolean owesUnlock;

    /** In a constructor: how many constructor calls have yet to come before {@code this} may be passed on. */
    private int beforeSuper;

    /** Takes the method's frames, to which it may add. */
    ProbeInserter(Rewriter type, MethodModel method, CodeModel code, List<StackMapFrameInfo> frames) {
        this.type = type;
        this.method = method;
        this.code = code;
        this.frames = frames;
        this.name = method.methodName().stringValue();
        this.locks = method.flags().has(AccessFlag.SYNCHRONIZED);
        // An initializer cannot leave its carrier, and only one run has it.
        this.muted = name.equals(CLASS_INIT_NAME) || (!name.equals(INIT_NAME) && servesSelect());
        if (name.equals(INIT_NAME)) beforeSuper = hasOneSuperCall() ? 1 : Integer.MAX_VALUE / 2;
    }

    /** A select calls its cases with their guards held, apart from one hint that is allowed to race. */
    private boolean servesSelect() {
        List<ClassDesc> parameters = method.methodTypeSymbol().parameterList();
        return parameters.contains(WAIT_NODE)
                || (name.equals("deadline") && parameters.contains(CLOCK))
                || (name.equals("mayBeReady") && parameters.isEmpty());
    }

    private boolean hasOneSuperCall() {
        int surplus = 0;
        for (CodeElement element : code) {
            if (element instanceof NewObjectInstruction) surplus--;
            if (element instanceof InvokeInstruction call && call.name().equalsString(INIT_NAME)) surplus++;
        }
        return surplus == 1;
    }

    @Override
    public void atStart(CodeBuilder out) {
        if (!locks && !muted) return;
        code.elementStream().filter(LineNumber.class::isInstance).findFirst().ifPresent(out::with);
        if (muted) probe(out, "mute");
        if (locks) {
            if (method.flags().has(AccessFlag.STATIC)) out.aconst_null();
            else out.aload(0);
            probeAt(out, site(Kind.LOCK, new Member(type.source.className(), name, "")), "entered", CD_Object);
        }
        start = out.newBoundLabel();
    }

    private void leave(CodeBuilder out) {
        if (locks) probe(out, "unlock");
        if (muted) probe(out, "unmute");
    }

    @Override
    public void atEnd(CodeBuilder out) {
        if (start == null) return;
        Label handler = out.newBoundLabel();
        frames.add(StackMapFrameInfo.of(handler, List.of(), List.of(ObjectVerificationTypeInfo.of(CD_Throwable))));
        leave(out);
        out.athrow().exceptionCatchAll(start, handler, handler);
    }

    @Override
    public void accept(CodeBuilder out, CodeElement element) {
        // The label that follows a monitorexit ends the handler's range, so the probe goes after it if no jump does.
        if (owesUnlock && (element instanceof Instruction || isInFrame(element))) {
            probe(out, "unlock");
            owesUnlock = false;
        }
        if (element instanceof LineNumber number) line = number.line();
        if (element instanceof ReturnInstruction) leave(out);
        if (element instanceof MonitorInstruction monitor) monitor(out, monitor);
        else if (muted || !(element instanceof Instruction next) || counters.includes(next)) out.with(element);
        else instruction(out, next);
    }

    private boolean isInFrame(CodeElement element) {
        if (!(element instanceof LabelTarget target)) return false;
        var uninitialized = StackMapFrameInfo.UninitializedVerificationTypeInfo.of(target.label());
        return frames.stream()
                .anyMatch(frame -> frame.target().equals(target.label())
                        || frame.stack().contains(uninitialized)
                        || frame.locals().contains(uninitialized));
    }

    private void monitor(CodeBuilder out, MonitorInstruction monitor) {
        if (monitor.opcode() == Opcode.MONITORENTER) probeAt(out.dup(), site(Kind.LOCK, NO_MEMBER), "lock", CD_Object);
        else owesUnlock = true;
        out.with(monitor);
    }

    private void instruction(CodeBuilder out, Instruction instruction) {
        switch (instruction) {
            case FieldInstruction field -> field(out, field);
            case InvokeInstruction call -> call(out, call);
            case InvokeDynamicInstruction dynamic -> reference(out, dynamic);
            case ArrayLoadInstruction _ -> {
                probeAt(out.dup2(), site(Kind.READ, NO_MEMBER), "element", CD_Object, CD_int);
                out.with(instruction);
            }
            case ArrayStoreInstruction store -> {
                TypeKind kind = store.typeKind().asLoadable();
                out.storeLocal(kind, spare(out, kind, 0));
                probeAt(out.dup2(), site(Kind.WRITE, NO_MEMBER), "element", CD_Object, CD_int);
                out.loadLocal(kind, spare(out, kind, 0)).with(instruction);
            }
            default -> {
                if (instruction instanceof NewObjectInstruction && beforeSuper > 0) beforeSuper++;
                out.with(instruction);
            }
        }
    }

    private void field(CodeBuilder out, FieldInstruction field) {
        Opcode opcode = field.opcode();
        boolean writes = opcode == Opcode.PUTFIELD || opcode == Opcode.PUTSTATIC;
        boolean changes = !type.declaresFinal(field.field()) && !(opcode == Opcode.PUTFIELD && beforeSuper > 0);
        boolean names = !writes && mayHaveContents(field.type().stringValue());
        if (!changes && !names) {
            out.with(field);
            return;
        }
        int site = site(writes ? Kind.WRITE : Kind.READ, type.memberOf(field.field()));
        if (changes && opcode == Opcode.PUTFIELD) {
            TypeKind kind = TypeKind.from(field.typeSymbol()).asLoadable();
            probeAt(out.storeLocal(kind, spare(out, kind, 0)).dup(), site, "field", CD_Object);
            out.loadLocal(kind, spare(out, kind, 0));
        } else if (changes && opcode == Opcode.GETFIELD) {
            probeAt(out.dup(), site, "field", CD_Object);
        } else if (changes) {
            probeAt(out, site, "staticField");
        }
        out.with(field);
        if (names) probeAt(out.dup(), site, "loaded", CD_Object);
    }

    private static boolean mayHaveContents(String descriptor) {
        if (!descriptor.startsWith("Ljava/")) return descriptor.startsWith("[");
        String className = descriptor.substring(1, descriptor.length() - 1);
        return !className.startsWith("java/util/concurrent/")
                && !VALUES.matcher(className).matches();
    }

    private void call(CodeBuilder out, InvokeInstruction call) {
        MemberRefEntry callee = call.method();
        boolean constructs = call.name().equalsString(INIT_NAME);
        if (constructs && beforeSuper > 0) beforeSuper--;
        if (call.owner().name().equalsString("dev/weft/spi/Guard")) {
            if (call.name().equalsString("lock")) probe(out, "mute");
            if (call.name().equalsString("unlock")) probe(out, "unmute");
        } else if (constructs || call.opcode() == Opcode.INVOKESTATIC) {
            if (matters(callee, true)) probeAt(out, site(Kind.EXACT_CALL, type.memberOf(callee)), "staticCall");
        } else if (matters(callee, false)) {
            callOnObject(out, call);
        }
        out.with(call);
    }

    private static boolean matters(MemberRefEntry callee, boolean isStatic) {
        String owner = callee.owner().asInternalName();
        if (isStatic) return !owner.startsWith("java/") || JDK_STATICS.contains(owner);
        return !VALUES.matcher(owner).matches();
    }

    private void callOnObject(CodeBuilder out, InvokeInstruction call) {
        List<TypeKind> kinds = call.typeSymbol().parameterList().stream()
                .map(parameter -> TypeKind.from(parameter).asLoadable())
                .toList();
        for (int i = kinds.size() - 1; i >= 0; i--) out.storeLocal(kinds.get(i), spare(out, kinds.get(i), i));
        Kind kind = call.opcode() == Opcode.INVOKESPECIAL ? Kind.EXACT_CALL : Kind.VIRTUAL_CALL;
        int site = site(kind, type.memberOf(call.method()));
        out.dup();
        TypeKind first = kinds.isEmpty() || !isKeyed(call.method()) ? TypeKind.VOID : kinds.getFirst();
        if (first == TypeKind.REFERENCE || first == TypeKind.INT) {
            out.loadLocal(first, spare(out, first, 0));
            probeAt(out, site, "call", CD_Object, first.upperBound());
        } else {
            probeAt(out, site, "call", CD_Object);
        }
        for (int i = 0; i < kinds.size(); i++) out.loadLocal(kinds.get(i), spare(out, kinds.get(i), i));
    }

    private static boolean isKeyed(MemberRefEntry callee) {
        return KEYED.matcher(callee.name().stringValue()).matches()
                && !callee.type().stringValue().startsWith("()");
    }

    private void reference(CodeBuilder out, InvokeDynamicInstruction dynamic) {
        MethodHandleEntry handle = Rewriter.targetOf(dynamic);
        if (handle == null || handle.reference().name().stringValue().startsWith("lambda$")) {
            out.with(dynamic);
            return;
        }
        MemberRefEntry callee = handle.reference();
        DirectMethodHandleDesc.Kind how = handle.asSymbol().kind();
        boolean isVirtual =
                how == DirectMethodHandleDesc.Kind.VIRTUAL || how == DirectMethodHandleDesc.Kind.INTERFACE_VIRTUAL;
        boolean isStatic = !isVirtual
                && how != DirectMethodHandleDesc.Kind.SPECIAL
                && how != DirectMethodHandleDesc.Kind.INTERFACE_SPECIAL;
        if (!matters(callee, isStatic) || Redirects.covers(callee)) {
            out.with(dynamic);
            return;
        }
        var arguments = new ArrayList<ConstantDesc>(dynamic.bootstrapArgs());
        arguments.add(site(isVirtual ? Kind.VIRTUAL_CALL : Kind.EXACT_CALL, type.memberOf(callee)));
        arguments.add(
                isStatic
                        ? MethodReferences.NO_ARGUMENT
                        : isKeyed(callee) ? MethodReferences.RECEIVER_AND_KEY : MethodReferences.RECEIVER);
        out.invokedynamic(DynamicCallSiteDesc.of(
                LINK_REFERENCE,
                dynamic.name().stringValue(),
                dynamic.typeSymbol(),
                arguments.toArray(ConstantDesc[]::new)));
    }

    private int spare(CodeBuilder out, TypeKind kind, int index) {
        List<Integer> slots = spares.computeIfAbsent(kind, _ -> new ArrayList<>());
        while (slots.size() <= index) slots.add(out.allocateLocal(kind));
        return slots.get(index);
    }

    private int site(Kind kind, Member member) {
        return Site.register(new Site(type.source, name, line, sites++, kind, member));
    }

    private static void probe(CodeBuilder out, String probe) {
        out.invokestatic(PROBES, probe, ConstantDescs.MTD_void);
    }

    /** Calls a probe whose other arguments are on the stack. */
    private static void probeAt(CodeBuilder out, int site, String probe, ClassDesc... arguments) {
        MethodTypeDesc signature = MethodTypeDesc.of(CD_void, arguments).insertParameterTypes(arguments.length, CD_int);
        out.loadConstant(site).invokestatic(PROBES, probe, signature);
    }
}
