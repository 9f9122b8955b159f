package dev.weft.internal.util;

/** A platform thread of Weft's own: a daemon that inherits no thread-locals and never counts as the program's. */
public class OwnThread extends Thread {
    /** The ancestor of every group that Weft makes. */
    public static final ThreadGroup WEFT = new ThreadGroup(rootGroup(), "weft");

    /** A stack size of zero means the JVM's default. */
    @SuppressWarnings("this-escape") // setDaemon is final and touches only Thread's own state
    public OwnThread(ThreadGroup group, String name, long stackSize, Runnable body) {
        super(group, body, name, stackSize, false);
        setDaemon(true);
    }

    /** Returns whether it is a scheduler's own thread, which must never sleep for a spin lock. */
    public boolean isCarrier() {
        return false;
    }

    /** Returns an unstarted thread that serves every scheduler, and so keeps no caller's class loader alive. */
    public static Thread service(String name, Runnable body) {
        var thread = new OwnThread(WEFT, name, 0, body);
        thread.setContextClassLoader(OwnThread.class.getClassLoader());
        return thread;
    }

    /** Returns the group that holds every platform thread. */
    public static ThreadGroup rootGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) group = group.getParent();
        return group;
    }
}
