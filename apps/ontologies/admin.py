"""Django admin, through the same services as the pages, so with the same checks and history."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.accounts.access import member_of
from apps.accounts.models import Member
from apps.core.admin import ReadOnlyAdmin, ServiceAdmin
from apps.core.errors import RefusedError
from apps.ontologies.confirming import counting_cases
from apps.ontologies.forms import OntologyForm, TermFields, values_of
from apps.ontologies.models import Change, Ontology, Term
from apps.ontologies.names import name_key, typed_id
from apps.ontologies.services import editing, managing


@admin.register(Ontology)
class OntologyAdmin(ServiceAdmin):
    form = OntologyForm
    list_display = ["title", "slug", "version", "revision"]
    readonly_fields = ["slug", "version", "licence", "revision"]

    def save_model(self, request: HttpRequest, obj: Ontology, form: Any, change: bool) -> None:
        managing.describe(actor=member_of(request), ontology=obj, **form.cleaned_data)


class TermForm(TermFields, forms.ModelForm):
    actor: Member

    def carry_out(self) -> Term:
        raise NotImplementedError

    def described(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in TermFields.base_fields}

    def clean(self) -> None:
        """Try the edit and take it back, so that a refusal shows in the form."""
        if self.errors:
            return
        try:
            with transaction.atomic():
                self.carry_out()
                transaction.set_rollback(True)
        except RefusedError as error:
            raise forms.ValidationError(str(error)) from error


class AddTermForm(TermForm):
    code = forms.CharField(label=_("Id"), required=False, help_text=_("Empty gives a local id."))

    def carry_out(self) -> Term:
        ontology, code = self.cleaned_data["ontology"], self.cleaned_data["code"]
        return editing.add_term(actor=self.actor, ontology=ontology, code=code, **self.described())


class ChangeTermForm(TermForm):
    retired = forms.BooleanField(label=_("Retired"), required=False)
    into = forms.CharField(label=_("Merge into"), required=False, help_text=_("A label or id."))
    confirm = forms.BooleanField(label=_("Save even if this touches cases"), required=False)
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.update(values_of(self.instance), retired=self.instance.obsolete)

    def carry_out(self) -> Term:
        data, actor = self.cleaned_data, self.actor
        term, revision = Term.objects.get(pk=self.instance.pk), data["revision"]
        with counting_cases(actor, term.ontology, data["confirm"]):
            if term.obsolete and not data["retired"]:
                term = editing.restore_term(
                    actor=actor, term=term, revision=revision, parents=data["parents"]
                )
                revision = term.revision
            term = editing.edit_term(actor=actor, term=term, revision=revision, **self.described())
            if data["into"]:
                return editing.merge_term(actor=actor, term=term, into=typed_id(data["into"]))
            return editing.retire_term(actor=actor, term=term) if data["retired"] else term


@admin.register(Term)
class TermAdmin(ServiceAdmin):
    list_display = ["label", "code", "ontology", "obsolete"]
    list_filter = ["ontology", "obsolete"]
    search_fields = ["code"]
    search_help_text = _("A label, synonym or id.")
    ordering = ["ontology_id", "code"]
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Term], search_term: str
    ) -> tuple[QuerySet[Term], bool]:
        key = name_key(search_term)
        return (queryset.filter(names__key__contains=key), True) if key else (queryset, False)

    def get_fields(self, request: HttpRequest, obj: Term | None = None) -> list[Any]:
        last = ["retired", "into", "confirm", "revision"] if obj else []
        return ["ontology", "code", *TermFields.base_fields, *last]

    def get_readonly_fields(self, request: HttpRequest, obj: Term | None = None) -> list[str]:
        return ["ontology", "code"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Term | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        kind = ChangeTermForm if obj else AddTermForm
        form: Any = super().get_form(request, obj, change, form=kind, **kwargs)
        form.actor = member_of(request)
        return form

    def save_model(self, request: HttpRequest, obj: Term, form: Any, change: bool) -> None:
        obj.pk = form.carry_out().pk


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ["revision", "ontology", "action", "subject", "author", "created", "page"]
    readonly_fields = ["created", "page"]
    list_filter = ["ontology", "action"]
    list_select_related = ["ontology", "author"]
    ordering = ["-id"]

    @admin.display(description=_("details"))
    def page(self, change: Change) -> str:
        address = reverse("ontology-change", args=[change.ontology.slug, change.revision])
        return format_html('<a href="{}">{}</a>', address, _("Review or revert"))
