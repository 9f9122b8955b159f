package dev.weft.internal.monitoring;

import dev.weft.diagnostics.SchedulerMXBean;
import dev.weft.internal.util.Text;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicReference;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** One scheduler's place in the platform MBean server. */
public final class ManagedScheduler {
    // Registering can race with the scheduler's end. Whichever of the two finishes second removes the bean.
    private enum State {
        PENDING,
        REGISTERING,
        REGISTERED,
        ENDED
    }

    private final SchedulerMXBean bean;
    private final long id;
    private final AtomicReference<State> state = new AtomicReference<>(State.PENDING);
    private @Nullable Runnable removal; // published by REGISTERED

    /** Registers nothing yet. */
    public ManagedScheduler(SchedulerMXBean bean, long id) {
        this.bean = bean;
        this.id = id;
    }

    /** Returns whether it has been neither registered nor ended. */
    public boolean isPending() {
        return state.get() == State.PENDING;
    }

    /** Adds the bean, the first time only. */
    public void register() {
        if (!state.compareAndSet(State.PENDING, State.REGISTERING) || !OptionalModules.JMX) return;
        Runnable remove = Server.add(bean, id);
        removal = remove;
        if (!state.compareAndSet(State.REGISTERING, State.REGISTERED)) remove.run();
    }

    /** Removes the bean for good. */
    public void unregister() {
        if (state.getAndSet(State.ENDED) == State.REGISTERED && removal != null) removal.run();
    }

    private static final class Server {
        /** Returns how to remove it. */
        static Runnable add(SchedulerMXBean bean, long firstId) {
            String prefix = "dev.weft:type=Scheduler,name=" + ObjectName.quote(Text.oneLine(bean.getName())) + ",id=";
            var standard = new StandardMBean(bean, SchedulerMXBean.class, true);
            for (long id = firstId; ; id++) {
                try {
                    var name = new ObjectName(prefix + id);
                    ManagementFactory.getPlatformMBeanServer().registerMBean(standard, name);
                    return () -> remove(name);
                } catch (InstanceAlreadyExistsException _) {
                    // A copy of Weft in another class loader numbers its schedulers from one too.
                } catch (JMException e) {
                    throw new IllegalStateException("Could not register the MXBean " + prefix + id, e);
                }
            }
        }

        private static void remove(ObjectName name) {
            try {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
            } catch (InstanceNotFoundException _) {
                // An operator has removed it.
            } catch (JMException e) {
                throw new IllegalStateException("Could not unregister the MXBean " + name, e);
            }
        }
    }
}
