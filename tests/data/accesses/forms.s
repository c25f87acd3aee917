	.file ""
	.section .rodata.cst16,"aM",@progbits,16
	.align	16
caml_negf_mask:
	.quad	0x8000000000000000
	.quad	0
	.align	16
caml_absf_mask:
	.quad	0x7fffffffffffffff
	.quad	-1
	.data
	.globl	camlForms.data_begin
camlForms.data_begin:
	.text
	.globl	camlForms.code_begin
camlForms.code_begin:
	.data
	.align	8
	.data
	.align	8
	.quad	4087
camlForms.9:
	.quad	caml_curry2
	.quad	0x200000000000007
	.quad	camlForms.remember_643
	.data
	.align	8
	.quad	3063
camlForms.8:
	.quad	camlForms.fill_647
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
camlForms.7:
	.quad	camlForms.flag_650
	.quad	0x100000000000005
	.data
	.align	8
	.quad	4087
camlForms.6:
	.quad	caml_curry2
	.quad	0x200000000000007
	.quad	camlForms.raise_to_653
	.data
	.align	8
	.quad	3063
camlForms.5:
	.quad	camlForms.describe_657
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
camlForms.4:
	.quad	camlForms.store_661
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
camlForms.3:
	.quad	camlForms.submit_664
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
camlForms.2:
	.quad	camlForms.backlog_667
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
camlForms.13:
	.quad	camlForms.pause_279
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
camlForms.12:
	.quad	camlForms.hit_633
	.quad	0x100000000000005
	.data
	.align	8
	.quad	4087
camlForms.11:
	.quad	caml_curry2
	.quad	0x200000000000007
	.quad	camlForms.record_636
	.data
	.align	8
	.quad	3063
camlForms.10:
	.quad	camlForms.count_640
	.quad	0x100000000000005
	.data
	.align	8
	.quad	18176
	.globl	camlForms
camlForms:
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.quad	1
	.data
	.align	8
	.globl	camlForms.gc_roots
camlForms.gc_roots:
	.quad	camlForms
	.quad	0
	.text
	.align	16
	.globl	camlForms.pause_279
camlForms.pause_279:
	.file	1	"forms.ml"
	.loc	1	7	25
	.cfi_startproc
.L100:
	movq	(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	7	37
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	ret
	.cfi_endproc
	.type camlForms.pause_279,@function
	.size camlForms.pause_279,. - camlForms.pause_279
	.text
	.align	16
	.globl	camlForms.hit_633
camlForms.hit_633:
	.loc	1	14	23
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L102
.L103:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L101:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	15	2
	call	camlForms.pause_279@PLT
.L104:
	movq	camlForms@GOTPCREL(%rip), %rax
	movq	8(%rax), %r12
	.loc	1	16	10
	movq	(%r12), %rax
	movq	(%rsp), %rbx
	.loc	1	16	10
	leaq	-1(%rax,%rbx), %r13
	movq	%r12, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_write8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	16	2
	movq	%r13, (%r12)
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L102:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L103
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.hit_633,@function
	.size camlForms.hit_633,. - camlForms.hit_633
	.text
	.align	16
	.globl	camlForms.record_636
camlForms.record_636:
	.loc	1	18	26
	.cfi_startproc
	leaq	-336(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L107
.L108:
	subq	$16, %rsp
	.cfi_adjust_cfa_offset 16
.L106:
	movq	%rax, 8(%rsp)
	movq	%rbx, (%rsp)
	movq	16(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	19	2
	call	camlForms.pause_279@PLT
.L109:
	movq	(%rsp), %r12
	cmpq	$1, %r12
	jle	.L105
	movq	8(%rsp), %r13
	.loc	1	21	4
	addq	$8, %r13
	movq	%r13, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_write8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	21	4
	movq	%r12, (%r13)
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	ret
	.cfi_adjust_cfa_offset 16
	.align	4
.L105:
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	ret
	.cfi_adjust_cfa_offset 16
.L107:
	push	$35
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L108
	.cfi_adjust_cfa_offset -16
	.cfi_endproc
	.type camlForms.record_636,@function
	.size camlForms.record_636,. - camlForms.record_636
	.text
	.align	16
	.globl	camlForms.count_640
camlForms.count_640:
	.loc	1	23	25
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L111
.L112:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L110:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	24	2
	call	camlForms.pause_279@PLT
.L113:
	movq	(%rsp), %r12
	.loc	1	25	6
	addq	$8, %r12
	movq	%r12, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_read8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	25	6
	movq	(%r12), %r12
	.loc	1	25	2
	addq	$2, %r12
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L111:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L112
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.count_640,@function
	.size camlForms.count_640,. - camlForms.count_640
	.text
	.align	16
	.globl	camlForms.remember_643
camlForms.remember_643:
	.loc	1	27	28
	.cfi_startproc
	leaq	-336(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L115
.L116:
	subq	$16, %rsp
	.cfi_adjust_cfa_offset 16
.L114:
	movq	%rax, 8(%rsp)
	movq	%rbx, (%rsp)
	movq	16(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	28	2
	call	camlForms.pause_279@PLT
.L117:
	.loc	1	29	12
	subq	$16, %r15
	cmpq	(%r14), %r15
	jb	.L118
.L120:
	leaq	8(%r15), %rsi
	movq	$1024, -8(%rsi)
	movq	(%rsp), %rax
	movq	%rax, (%rsi)
	movq	8(%rsp), %rdi
	.loc	1	29	2
	addq	$8, %rdi
	.loc	1	29	2
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_modify@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	.loc	1	30	2
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	jmp	camlForms.pause_279@PLT
	.cfi_adjust_cfa_offset 16
.L118:
	call	caml_call_gc@PLT
.L119:
	jmp	.L120
.L115:
	push	$35
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L116
	.cfi_adjust_cfa_offset -16
	.cfi_endproc
	.type camlForms.remember_643,@function
	.size camlForms.remember_643,. - camlForms.remember_643
	.text
	.align	16
	.globl	camlForms.fill_647
camlForms.fill_647:
	.loc	1	32	24
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L122
.L123:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L121:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	33	2
	call	camlForms.pause_279@PLT
.L124:
	movq	camlForms@GOTPCREL(%rip), %rax
	movq	16(%rax), %rax
	.loc	1	34	2
	movq	-8(%rax), %rbx
	.loc	1	34	2
	shrq	$9, %rbx
	movq	(%rsp), %r12
	.loc	1	34	2
	cmpq	%r12, %rbx
	jbe	.L125
	.loc	1	34	2
	leaq	-4(%rax,%r12,4), %r13
	movq	%r13, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_write8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	34	2
	movq	%r12, (%r13)
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L125:
	call	caml_ml_array_bound_error@PLT
.L126:
.L122:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L123
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.fill_647,@function
	.size camlForms.fill_647,. - camlForms.fill_647
	.text
	.align	16
	.globl	camlForms.flag_650
camlForms.flag_650:
	.loc	1	36	24
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L128
.L129:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L127:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	37	2
	call	camlForms.pause_279@PLT
.L130:
	movq	(%rsp), %r12
	.loc	1	38	2
	sarq	$1, %r12
	movq	camlForms@GOTPCREL(%rip), %rax
	movq	24(%rax), %r13
	.loc	1	38	2
	movq	-8(%r13), %rax
	.loc	1	38	2
	shrq	$10, %rax
	.loc	1	38	2
	leaq	-1(,%rax,8), %rbx
	movq	%rbx, (%rsp)
	movq	%r13, %rbp
	.loc	1	38	2
	addq	(%rsp), %rbp
	movq	%rbp, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_read1@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	38	2
	movzbq	(%rbp), %rax
	movq	(%rsp), %rbx
	.loc	1	38	2
	subq	%rax, %rbx
	.loc	1	38	2
	cmpq	%r12, %rbx
	jbe	.L131
	movl	$98, %ebp
	.loc	1	38	2
	addq	%r12, %r13
	movq	%r13, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_write1@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	38	2
	movb	%bpl, (%r13)
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L131:
	call	caml_ml_array_bound_error@PLT
.L132:
.L128:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L129
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.flag_650,@function
	.size camlForms.flag_650,. - camlForms.flag_650
	.text
	.align	16
	.globl	camlForms.raise_to_653
camlForms.raise_to_653:
	.loc	1	40	28
	.cfi_startproc
	leaq	-336(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L134
.L135:
	subq	$16, %rsp
	.cfi_adjust_cfa_offset 16
.L133:
	movq	%rax, 8(%rsp)
	movq	%rbx, (%rsp)
	movq	16(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	41	2
	call	camlForms.pause_279@PLT
.L136:
	movq	(%rsp), %r12
	movq	8(%rsp), %r13
	.loc	1	42	2
	addq	$8, %r13
	movq	%r13, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_write8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	42	2
	movq	%r12, (%r13)
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	ret
	.cfi_adjust_cfa_offset 16
.L134:
	push	$35
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L135
	.cfi_adjust_cfa_offset -16
	.cfi_endproc
	.type camlForms.raise_to_653,@function
	.size camlForms.raise_to_653,. - camlForms.raise_to_653
	.text
	.align	16
	.globl	camlForms.describe_657
camlForms.describe_657:
	.loc	1	44	28
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L139
.L140:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L138:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	45	2
	call	camlForms.pause_279@PLT
.L141:
	movq	(%rsp), %r13
	movq	%r13, %r12
	.loc	1	47	4
	addq	$8, %r12
	movq	%r12, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_read8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	47	4
	movq	(%r12), %rax
	cmpq	$1, %rax
	je	.L137
	.loc	1	47	4
	movq	(%r13), %r12
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
	.align	4
.L137:
	movq	camlForms.1@GOTPCREL(%rip), %r12
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L139:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L140
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.describe_657,@function
	.size camlForms.describe_657,. - camlForms.describe_657
	.text
	.align	16
	.globl	camlForms.store_661
camlForms.store_661:
	.loc	1	50	25
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L143
.L144:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L142:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	51	2
	call	camlForms.pause_279@PLT
.L145:
	movl	$3, %edi
	movq	camlForms@GOTPCREL(%rip), %rax
	movq	32(%rax), %rax
	movq	(%rsp), %rbx
	.loc	1	52	2
	call	camlStdlib__Hashtbl.replace_1408@PLT
.L146:
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	.loc	1	53	2
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	jmp	camlForms.pause_279@PLT
	.cfi_adjust_cfa_offset 8
.L143:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L144
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.store_661,@function
	.size camlForms.store_661,. - camlForms.store_661
	.text
	.align	16
	.globl	camlForms.submit_664
camlForms.submit_664:
	.loc	1	55	26
	.cfi_startproc
	leaq	-328(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L148
.L149:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L147:
	movq	%rax, (%rsp)
	movq	8(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	56	2
	call	camlForms.pause_279@PLT
.L150:
	movq	camlForms@GOTPCREL(%rip), %rax
	movq	40(%rax), %rbx
	movq	(%rsp), %rax
	.loc	1	57	2
	call	camlStdlib__Queue.add_286@PLT
.L151:
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	.loc	1	58	2
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	jmp	camlForms.pause_279@PLT
	.cfi_adjust_cfa_offset 8
.L148:
	push	$34
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L149
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlForms.submit_664,@function
	.size camlForms.submit_664,. - camlForms.submit_664
	.text
	.align	16
	.globl	camlForms.backlog_667
camlForms.backlog_667:
	.loc	1	60	27
	.cfi_startproc
	leaq	-320(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L153
.L154:
.L152:
	movq	(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %eax
	.loc	1	61	2
	call	camlForms.pause_279@PLT
.L155:
	movq	camlForms@GOTPCREL(%rip), %rax
	movq	40(%rax), %r12
	movq	%r12, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_read8@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.file	2	"queue.ml"
	.loc	2	123	2
	movq	(%r12), %rax
	.file	3	"stdlib.ml"
	.loc	3	489	39
	call	camlStdlib.string_of_int_175@PLT
.L156:
	movq	%rax, %rbx
	movq	camlStdlib@GOTPCREL(%rip), %rax
	.loc	1	62	2
	movq	304(%rax), %rax
	.loc	3	489	18
	call	camlStdlib.output_string_253@PLT
.L157:
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	.loc	1	63	2
	jmp	camlForms.pause_279@PLT
.L153:
	push	$33
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L154
	.cfi_endproc
	.type camlForms.backlog_667,@function
	.size camlForms.backlog_667,. - camlForms.backlog_667
	.data
	.align	8
	.quad	2044
camlForms.1:
	.ascii	"empty"
	.space	2
	.byte	2
	.text
	.align	16
	.globl	camlForms.entry
camlForms.entry:
	.cfi_startproc
	leaq	-320(%rsp), %r10
	cmpq	40(%r14), %r10
	jb	.L159
.L160:
.L158:
	movq	(%rsp), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_entry@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.13@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	1	8	11
	call	caml_alloc1@PLT
.L161:
	leaq	8(%r15), %rsi
	movq	$1024, -8(%rsi)
	movq	$1, (%rsi)
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$8, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %esi
	movl	$9, %edi
	.loc	1	9	12
	movq	caml_array_make@GOTPCREL(%rip), %rax
	call	caml_c_call@PLT
.L162:
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$16, %rdi
	movq	%rax, %rsi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$195, %ebx
	movl	$17, %eax
	.loc	1	10	12
	call	camlStdlib__Bytes.make_282@PLT
.L163:
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$24, %rdi
	movq	%rax, %rsi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlStdlib__Hashtbl@GOTPCREL(%rip), %rax
	.loc	1	11	35
	movq	272(%rax), %rdi
	movl	$5, %esi
	.file	4	"hashtbl.ml"
	.loc	4	73	22
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_atomic64_load@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$17, %ebx
	.loc	1	11	35
	call	camlStdlib__Hashtbl.create_inner_1821@PLT
.L164:
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$32, %rdi
	movq	%rax, %rsi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	.loc	2	29	16
	call	caml_alloc3@PLT
.L165:
	leaq	8(%r15), %rsi
	movq	$3072, -8(%rsi)
	movq	$1, (%rsi)
	movq	$1, 8(%rsi)
	movq	$1, 16(%rsi)
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$40, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.12@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$48, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.11@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$56, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.10@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$64, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.9@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$72, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.8@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$80, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.7@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$88, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.6@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$96, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.5@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$104, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.4@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$112, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.3@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$120, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	camlForms.2@GOTPCREL(%rip), %rsi
	movq	camlForms@GOTPCREL(%rip), %rdi
	addq	$128, %rdi
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	caml_initialize@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movl	$1, %r12d
	movq	%rsp, %rbx
	.cfi_remember_state
	.cfi_def_cfa_register %rbx
	movq	64(%r14), %rsp
	call	__tsan_func_exit@PLT
	movq	%rbx, %rsp
	.cfi_restore_state
	movq	%r12, %rax
	ret
.L159:
	push	$33
	.cfi_adjust_cfa_offset 8
	call	caml_call_realloc_stack@PLT
	popq	%r10
	.cfi_adjust_cfa_offset -8
	jmp	.L160
	.cfi_endproc
	.type camlForms.entry,@function
	.size camlForms.entry,. - camlForms.entry
	.data
	.align	8
	.text
	.globl	camlForms.code_end
camlForms.code_end:
	.data
				/* relocation table start */
	.align	8
				/* relocation table end */
	.data
	.quad	0
	.globl	camlForms.data_end
camlForms.data_end:
	.quad	0
	.align	8
	.globl	camlForms.frametable
camlForms.frametable:
	.quad	23
	.quad	.L165
	.word	11
	.word	0
	.byte	1
	.byte	2
	.align	4
	.long	(.L166 - .) + 0
	.align	8
	.quad	.L164
	.word	9
	.word	0
	.align	4
	.long	(.L167 - .) + 0
	.align	8
	.quad	.L163
	.word	9
	.word	0
	.align	4
	.long	(.L168 - .) + 0
	.align	8
	.quad	.L162
	.word	9
	.word	0
	.align	4
	.long	(.L169 - .) + 0
	.align	8
	.quad	.L161
	.word	11
	.word	0
	.byte	1
	.byte	0
	.align	4
	.long	(.L170 - .) + 0
	.align	8
	.quad	.L157
	.word	9
	.word	0
	.align	4
	.long	(.L171 - .) + 0
	.align	8
	.quad	.L156
	.word	9
	.word	0
	.align	4
	.long	(.L172 - .) + 0
	.align	8
	.quad	.L155
	.word	9
	.word	0
	.align	4
	.long	(.L173 - .) + 0
	.align	8
	.quad	.L151
	.word	17
	.word	0
	.align	4
	.long	(.L174 - .) + 0
	.align	8
	.quad	.L150
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L175 - .) + 0
	.align	8
	.quad	.L146
	.word	17
	.word	0
	.align	4
	.long	(.L176 - .) + 0
	.align	8
	.quad	.L145
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L177 - .) + 0
	.align	8
	.quad	.L141
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L178 - .) + 0
	.align	8
	.quad	.L136
	.word	25
	.word	2
	.word	0
	.word	8
	.align	4
	.long	(.L179 - .) + 0
	.align	8
	.quad	.L132
	.word	17
	.word	0
	.align	4
	.long	(.L180 - .) + 0
	.align	8
	.quad	.L130
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L181 - .) + 0
	.align	8
	.quad	.L126
	.word	17
	.word	0
	.align	4
	.long	(.L182 - .) + 0
	.align	8
	.quad	.L124
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L183 - .) + 0
	.align	8
	.quad	.L119
	.word	27
	.word	2
	.word	0
	.word	8
	.byte	1
	.byte	0
	.align	4
	.long	(.L184 - .) + 0
	.align	8
	.quad	.L117
	.word	25
	.word	2
	.word	0
	.word	8
	.align	4
	.long	(.L185 - .) + 0
	.align	8
	.quad	.L113
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L186 - .) + 0
	.align	8
	.quad	.L109
	.word	25
	.word	2
	.word	0
	.word	8
	.align	4
	.long	(.L187 - .) + 0
	.align	8
	.quad	.L104
	.word	17
	.word	1
	.word	0
	.align	4
	.long	(.L188 - .) + 0
	.align	8
	.align	4
.L171:
	.long	(.L190 - .) + 1
	.long	256395712
	.long	(.L192 - .) + 0
	.long	32508152
	.align	4
.L174:
	.long	(.L193 - .) + 0
	.long	29886624
	.align	4
.L170:
	.long	(.L194 - .) + 0
	.long	4205696
	.align	4
.L167:
	.long	(.L195 - .) + 0
	.long	5803416
	.align	4
.L187:
	.long	(.L196 - .) + 0
	.long	9963600
	.align	4
.L173:
	.long	(.L192 - .) + 0
	.long	31983696
	.align	4
.L179:
	.long	(.L197 - .) + 0
	.long	21497936
	.align	4
.L184:
	.long	(.L198 - .) + 0
	.long	15216800
	.align	4
.L176:
	.long	(.L199 - .) + 0
	.long	27265256
	.align	4
.L168:
	.long	(.L200 - .) + 0
	.long	5255392
	.align	4
.L188:
	.long	(.L201 - .) + 0
	.long	7866448
	.align	4
.L185:
	.long	(.L198 - .) + 0
	.long	14682192
	.align	4
.L166:
	.long	(.L203 - .) + -268435455
	.long	15482888
	.long	(.L204 - .) + 0
	.long	6317376
	.align	4
.L186:
	.long	(.L205 - .) + 0
	.long	12585040
	.align	4
.L178:
	.long	(.L206 - .) + 0
	.long	23595088
	.align	4
.L172:
	.long	(.L190 - .) + 1
	.long	256417216
	.long	(.L192 - .) + 0
	.long	32508152
	.align	4
.L181:
	.long	(.L207 - .) + 0
	.long	19400784
	.align	4
.L175:
	.long	(.L193 - .) + 0
	.long	29362256
	.align	4
.L183:
	.long	(.L208 - .) + 0
	.long	17303632
	.align	4
.L177:
	.long	(.L199 - .) + 0
	.long	26740816
	.align	4
.L182:
	.long	(.L208 - .) + 0
	.long	17827968
	.align	4
.L180:
	.long	(.L207 - .) + 0
	.long	19925176
	.align	4
.L169:
	.long	(.L209 - .) + 0
	.long	4731088
.L189:
	.ascii	"stdlib.ml\0"
.L202:
	.ascii	"queue.ml\0"
.L191:
	.ascii	"forms.ml\0"
	.align	4
.L209:
	.long	(.L191 - .) + 0
	.ascii	"Forms.slots\0"
	.align	4
.L205:
	.long	(.L191 - .) + 0
	.ascii	"Forms.count\0"
	.align	4
.L194:
	.long	(.L191 - .) + 0
	.ascii	"Forms.hits\0"
	.align	4
.L207:
	.long	(.L191 - .) + 0
	.ascii	"Forms.flag\0"
	.align	4
.L206:
	.long	(.L191 - .) + 0
	.ascii	"Forms.describe\0"
	.align	4
.L197:
	.long	(.L191 - .) + 0
	.ascii	"Forms.raise_to\0"
	.align	4
.L190:
	.long	(.L189 - .) + 0
	.ascii	"Stdlib.print_int\0"
	.align	4
.L201:
	.long	(.L191 - .) + 0
	.ascii	"Forms.hit\0"
	.align	4
.L198:
	.long	(.L191 - .) + 0
	.ascii	"Forms.remember\0"
	.align	4
.L192:
	.long	(.L191 - .) + 0
	.ascii	"Forms.backlog\0"
	.align	4
.L200:
	.long	(.L191 - .) + 0
	.ascii	"Forms.flags\0"
	.align	4
.L195:
	.long	(.L191 - .) + 0
	.ascii	"Forms.table\0"
	.align	4
.L203:
	.long	(.L202 - .) + 0
	.ascii	"Stdlib__Queue.create\0"
	.align	4
.L199:
	.long	(.L191 - .) + 0
	.ascii	"Forms.store\0"
	.align	4
.L208:
	.long	(.L191 - .) + 0
	.ascii	"Forms.fill\0"
	.align	4
.L193:
	.long	(.L191 - .) + 0
	.ascii	"Forms.submit\0"
	.align	4
.L204:
	.long	(.L191 - .) + 0
	.ascii	"Forms.jobs\0"
	.align	4
.L196:
	.long	(.L191 - .) + 0
	.ascii	"Forms.record\0"
	.align	8
	.size camlForms.frametable,. - camlForms.frametable
	.section .note.GNU-stack,"",%progbits
